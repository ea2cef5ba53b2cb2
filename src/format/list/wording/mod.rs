//! What the words of a box or a heading say about it. Structure comes first; in doubt, a box is work.

mod checking;
mod handing_over;
mod role;
mod tests_first;
mod title;
mod words;

pub(super) use checking::{needs_no_edit, only_checks, only_commits, only_names_testing};
pub(super) use role::{names_a_state, names_criteria, role_of_bare_task, role_of_box, role_of_section};
pub(super) use tests_first::{is_tests_first, leaves_tests_failing, only_writes_tests, puts_tests_first};
pub(super) use title::{Title, dependencies, leading_label};
pub(super) use words::{Words, prose};
