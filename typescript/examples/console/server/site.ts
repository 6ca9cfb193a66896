import { readFile } from "node:fs/promises";
import type { RequestListener } from "node:http";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const PAGE = new URL("../../page/", import.meta.url);

/** Bundles the page and serves it. It is never told the token, so no request can get that from it. */
export async function site(hostOrigin: string): Promise<RequestListener> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL("main.ts", PAGE))],
    bundle: true,
    format: "esm",
    define: { HOST_ADDRESS: JSON.stringify(hostOrigin) },
    write: false,
  });
  const files = new Map([
    ["/", { type: "text/html", body: await readFile(new URL("index.html", PAGE)) }],
    ["/style.css", { type: "text/css", body: await readFile(new URL("style.css", PAGE)) }],
    ["/main.js", { type: "text/javascript", body: outputFiles[0]?.contents }],
  ]);
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src data:",
    `connect-src ${hostOrigin}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ];

  return (request, response) => {
    const file = files.get(request.url ?? "");
    response.writeHead(file ? 200 : 404, {
      "Content-Type": `${file?.type ?? "text/plain"}; charset=utf-8`,
      "Content-Security-Policy": policy.join("; "),
      "Cross-Origin-Opener-Policy": "same-origin",
      "Referrer-Policy": "no-referrer",
      "X-Content-Type-Options": "nosniff",
      "Cache-Control": "no-store",
    });
    response.end(file?.body ?? "Not found");
  };
}
