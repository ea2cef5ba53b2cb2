//! The adapters, one to a file.

pub(super) mod acp;
mod command;

use super::adapter::Adapter;

/// Declares each module and lists its `ADAPTER`, so that a new harness is named in one place.
macro_rules! built_in {
    ($($module:ident,)*) => {
        $(mod $module;)*
        pub(super) const BUILT_IN: &[&dyn Adapter] = &[$($module::ADAPTER),*];
    };
}

// In the order in which an installed one becomes the default.
built_in! {
    claude,
    codex,
    opencode,
    gemini,
    aider,
}

pub(super) fn built_in(name: &str) -> Option<&'static dyn Adapter> {
    BUILT_IN.iter().copied().find(|adapter| adapter.profile().name == name)
}

/// Any name that is not built in belongs to a program of the user's.
pub(super) fn named(name: &str) -> &'static dyn Adapter {
    built_in(name).unwrap_or(command::ADAPTER)
}
