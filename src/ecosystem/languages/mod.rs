//! One module per language. Each has a `LANGUAGE`, and `build.rs` lists them all.

mod c;
mod ci;
mod css;
mod dart;
mod dotnet;
mod elixir;
mod go;
mod java;
mod javascript;
mod php;
mod python;
mod recipes;
mod ruby;
mod rust;
mod shell;
mod swift;
mod unknown;

pub(super) const ALL: &[super::Language] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));
