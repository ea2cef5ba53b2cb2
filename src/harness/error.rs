//! Why a harness cannot be used.

use crate::error::{ErrorKind, Fault};
use crate::text;

#[derive(Debug, thiserror::Error)]
pub(crate) enum HarnessError {
    #[error("unknown harness `{name}`")]
    Unknown { name: String, known: Vec<String> },
    #[error("harness `{name}` is not installed: found no program `{program}` that can be run")]
    NotInstalled { name: String, program: String, install: Option<&'static str> },
}

impl Fault for HarnessError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::Unknown { .. } => (ErrorKind::Usage, "unknown_harness"),
            Self::NotInstalled { .. } => (ErrorKind::Unavailable, "harness_not_installed"),
        }
    }

    fn help(&self) -> Option<String> {
        Some(match self {
            Self::Unknown { name, known } => {
                format!("use one of {}, or give `[harness.{name}]` a `command` in planwave.toml", text::list(known))
            }
            Self::NotInstalled { install: Some(install), .. } => {
                format!("install it with `{install}`, or choose another; `planwave harnesses` lists them")
            }
            Self::NotInstalled { name, .. } => format!("check `command` under `[harness.{name}]`"),
        })
    }
}
