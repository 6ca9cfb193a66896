//! Prints its address, and serves until its input ends. With the argument `strings`, subscription ids are strings.

use jsonrpsee::RpcModule;
use jsonrpsee::core::SubscriptionResult;
use jsonrpsee::server::{RandomStringIdProvider, Server, ServerConfig};
use jsonrpsee::types::ErrorObjectOwned;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::sync::Notify;

#[derive(Default)]
struct Signals {
    /// Lets `watchPayments` accept.
    accept: Notify,
    /// Says that a client has ended `watchPayments`.
    ended: Notify,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = RpcModule::new(Signals::default());
    module.register_method("pay", |_, _, _| {
        Err::<(), _>(ErrorObjectOwned::owned(409, "not enough money", Some(json!({"missing": 3}))))
    })?;
    module.register_method("accept", |_, signals, _| signals.accept.notify_one())?;
    module.register_async_method("ended", |_, signals, _| async move { signals.ended.notified().await })?;
    module.register_subscription(
        "watchBalance",
        "update",
        "unwatchBalance",
        |params, pending, _, _| async move {
            if params.parse::<Value>()?["account"] != "a" {
                pending.reject(ErrorObjectOwned::owned(404, "no such account", None::<()>)).await;
                return Ok(());
            }
            let sink = pending.accept().await?;
            for balance in 0..1000 {
                sink.send(to_raw_value(&balance)?).await?;
            }
            SubscriptionResult::Err("the account was closed".into())
        },
    )?;
    module.register_subscription(
        "watchPayments",
        "update",
        "unwatchPayments",
        |_, pending, signals, _| async move {
            signals.accept.notified().await;
            let sink = pending.accept().await?;
            let _ = sink.send(to_raw_value(&json!({"account": "a", "amount": 1}))?).await;
            sink.closed().await;
            signals.ended.notify_one();
            SubscriptionResult::Ok(())
        },
    )?;

    let mut config = ServerConfig::builder();
    if std::env::args().any(|argument| argument == "strings") {
        config = config.set_id_provider(RandomStringIdProvider::new(16));
    }
    let server = Server::builder().set_config(config.build()).build("127.0.0.1:0").await?;
    println!("ws://{}", server.local_addr()?);
    let _running = server.start(module);
    tokio::io::stdin().read_to_end(&mut Vec::new()).await?;
    Ok(())
}
