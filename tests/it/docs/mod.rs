//! What the README and the docs say about the product and its code.

mod layers;
mod pages;
mod sources;
mod structure;
