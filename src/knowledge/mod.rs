//! What Piton tells the model.

pub mod rules;
