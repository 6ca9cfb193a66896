//! The facts that the contract decides for every emitter and judge.

mod conventions;
mod unions;
