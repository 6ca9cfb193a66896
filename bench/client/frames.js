// The least that either framing takes.

export const FRAMERS = {
  lines: (text) => `${text}\n`,
  headers: (text) => `Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`,
};

/** Takes the first whole frame, as its body and the rest. Only ASCII is read here. */
function split(framing, text) {
  if (framing === "lines") {
    const end = text.indexOf("\n");
    return end < 0 ? undefined : [text.slice(0, end), text.slice(end + 1)];
  }
  const start = text.indexOf("\r\n\r\n") + 4;
  const end = start + Number.parseInt(text.slice("Content-Length: ".length, start));
  return start >= 4 && end <= text.length ? [text.slice(start, end), text.slice(end)] : undefined;
}

/** Passes on the bodies of the frames that each read completes. */
export function readFrames(input, framing, take) {
  let unread = "";
  input.setEncoding("latin1").on("data", (chunk) => {
    const texts = [];
    unread += chunk;
    for (let next; (next = split(framing, unread)); unread = next[1]) texts.push(next[0]);
    take(texts);
  });
}
