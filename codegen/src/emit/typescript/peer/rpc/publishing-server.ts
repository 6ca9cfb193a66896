import { ErrorCode, RpcError } from "./errors.js";
import type { RequestContext } from "./handlers.js";
import { afterPromises } from "./inbox.js";
import { Peer } from "./peer.js";
import type { Having, ItemOf, Methods, ParamsOf } from "./protocol.js";
import type { Session } from "./session.js";
import type { ProtocolWithSubscriptions, SubscriptionMethods } from "./subscriptions.js";

/** The items of one subscription. */
type Items<Item> = AsyncIterable<Item> | Iterable<Item>;

/**
 * Gives the items of a new subscription, as an async generator does. To refuse it, it throws an `RpcError` before it
 * gives them. The context's signal aborts when the subscription ends.
 */
export type SubscriptionHandler<Params, Item> = (
  params: Params,
  context: RequestContext,
) => Items<Item> | PromiseLike<Items<Item>>;

type HandlersOf<Requests> = {
  [Method in keyof Requests]: SubscriptionHandler<ParamsOf<Requests[Method]>, ItemOf<Requests[Method]>>;
};

/** A server of a protocol that has subscriptions. */
export class PublishingServer<Of extends Methods> extends Peer<Of> {
  readonly #session: Session<ProtocolWithSubscriptions>;
  readonly #open = new Map<unknown, { controller: AbortController; methods: SubscriptionMethods }>();
  #lastId = 0;

  constructor(session: Session<ProtocolWithSubscriptions>) {
    super(session);
    this.#session = session;
    this.onState((state, error) => {
      if (state === "closed") for (const { controller } of this.#open.values()) controller.abort(error);
    });
  }

  /** Sets the handler of a subscription, and gives the function that removes it. The server answers `unsubscribe`. */
  handleSubscription<Method extends Having<Of["peerRequests"], { item: unknown }>>(
    method: Method,
    handler: HandlersOf<Of["peerRequests"]>[Method],
  ): () => void {
    const methods = this.#session.settings.protocol.subscriptions.get(method);
    if (!methods) throw new TypeError(`\`${method}\` is not a subscription`);
    this.handleUntyped(methods.unsubscribe, (params) => {
      const open = this.#open.get(Array.isArray(params) ? params[0] : undefined);
      if (open?.methods.unsubscribe !== methods.unsubscribe) return false;
      open.controller.abort(new RpcError(ErrorCode.cancelled, "the client unsubscribed"));
      return true;
    });
    return this.handleUntyped(method, (params, context) =>
      this.#accept(methods, handler as SubscriptionHandler<unknown, unknown>, params, context),
    );
  }

  async #accept(
    methods: SubscriptionMethods,
    handler: SubscriptionHandler<unknown, unknown>,
    params: unknown,
    request: RequestContext,
  ): Promise<number> {
    if (!this.isTwoWay) throw new RpcError(ErrorCode.internalError, "this transport cannot carry a subscription");
    if (this.#open.size >= this.#session.settings.maxOpenRequests) {
      throw new RpcError(ErrorCode.internalError, `${this.#open.size} subscriptions are open (maxOpenRequests)`);
    }
    const id = ++this.#lastId;
    const controller = new AbortController();
    const { signal } = controller;
    this.#open.set(id, { controller, methods });
    signal.addEventListener("abort", () => this.#open.delete(id));
    request.signal.addEventListener("abort", () => controller.abort(request.signal.reason));
    try {
      const items = await handler(params, { id: request.id, signal });
      // The reply, which has the id, goes first.
      afterPromises(() => void this.#publish(id, methods.notification, items, controller));
      return id;
    } catch (error) {
      controller.abort(error);
      throw error;
    }
  }

  async #publish(id: number, notification: string, items: Items<unknown>, controller: AbortController): Promise<void> {
    const { signal } = controller;
    try {
      for await (const item of items) {
        if (signal.aborted) break;
        this.notifyUntyped(notification, { subscription: id, result: item ?? null });
        await this.drained();
        if (signal.aborted) break;
      }
    } catch (error) {
      if (signal.aborted) return;
      // Only an `RpcError` is meant for the client to see.
      const message = error instanceof RpcError ? error.message : "the server's handler failed";
      if (!(error instanceof RpcError)) this.#session.settings.report(error);
      this.notifyUntyped(notification, { subscription: id, error: message });
    } finally {
      controller.abort();
    }
  }
}
