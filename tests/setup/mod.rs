//! Set-up, and taking it back.

mod config;
mod project;
mod user;
