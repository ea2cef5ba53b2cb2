//! Tells the stock phrases of a status field from what a person wrote there.

/// Every word of the statuses that GSD and planwave write.
const STOCK: &str = "a all and archived awaiting begin between built complete completed context current created \
    defined defining discussed discussing done execute executed executing execution finished for found gaps gathered \
    human idle in initialized is milestone milestones n/a needs new next not of pending phase phases plan planned \
    planning plans progress ready requirements research researched researching review roadmap shipped start started \
    starting tbd the to unknown verification verified verify verifying wave yet";

/// What stands between a status and a note that was kept beside it.
const DASH: &str = " — ";

/// Whether replacing `text` loses nothing that a person said.
pub(super) fn is_stock(text: &str) -> bool {
    let is_command = |word: &&str| word.trim_start_matches(['*', '`', '(']).starts_with("/gsd");
    let words = text.split_whitespace().filter(|word| !is_command(word));
    let mut words = words.flat_map(|word| word.split(|c: char| !c.is_alphanumeric() && c != '/'));
    words.all(|word| {
        word.is_empty()
            || word.contains(|c: char| c.is_ascii_digit())
            || STOCK.split(' ').any(|stock| stock.eq_ignore_ascii_case(word))
    })
}

/// `status`, followed by whatever a person wrote in `old`.
pub(super) fn keeping_note(old: &str, status: &str) -> String {
    let note = old.split_once(DASH).filter(|(earlier, _)| is_stock(earlier)).map_or(old, |(_, note)| note);
    if is_stock(note) { status.into() } else { format!("{status}{DASH}{note}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_outlives_any_number_of_statuses() {
        for (old, new) in [
            ("Phase complete — ready for verification", "In progress"),
            ("v3.7 archived; ready for `/gsd-new-milestone`", "In progress"),
            ("On hold: ask Ann", "In progress — On hold: ask Ann"),
            ("Phase complete — On hold: ask Ann", "In progress — On hold: ask Ann"),
        ] {
            assert_eq!(keeping_note(old, "In progress"), new);
        }
    }
}
