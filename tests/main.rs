//! Every test is in this one program, so the library is linked once.

mod architecture;
mod docs;
mod edits;
mod engines;
mod floor;
mod generator;
mod guard;
mod hooks;
mod hosts;
mod knowledge;
mod launcher;
mod payloads;
mod plans;
mod queue;
mod readers;
mod setup;
mod statusline;
mod support;
mod text;
mod walkthrough;
