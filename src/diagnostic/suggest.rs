//! Finds what a near miss probably meant.

/// The candidate closest to `word`, if a slip of the hand explains the difference.
pub(crate) fn suggest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let allowed = (word.chars().count() / 4).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_near_misses_get_a_suggestion() {
        let keys = ["wave", "depends_on", "files_modified"];
        assert_eq!(suggest("dependsOn", keys), Some("depends_on"));
        assert_eq!(suggest("wvae", keys), Some("wave"));
        assert_eq!(suggest("name", keys), None);
    }
}
