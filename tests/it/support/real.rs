//! Real agent CLIs, pointed at a scripted model on loopback.
