//! What a task's gates show beyond passing or failing, found by running them on other states of the code.
//!
//! `docs/proof.md` gives the rules.

mod bar;
mod baseline;
mod early_exit;
mod evidence;
mod examination;
mod oddities;
mod old_failure;
mod outputs;
mod portability;
mod substance;
mod trial;

pub(super) use baseline::{known_failures, old_failures, take_baseline};
pub(super) use evidence::{assess, assess_fix};
pub(super) use examination::Examination;
pub(super) use oddities::unwritten_files;
pub(super) use old_failure::{is_excused, weigh_failures};
pub(super) use outputs::{UnaskedFiles, drop_outputs};
pub(super) use substance::{Substance, substance};
pub(super) use trial::Trials;
