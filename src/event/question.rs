//! What a plan asks a person, and how their free text is understood.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::plan::Choice;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub(crate) struct Question {
    pub task: u32,
    pub kind: QuestionKind,
    pub text: String,
    #[serde(default)]
    pub options: Vec<Choice>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum QuestionKind {
    HumanVerify,
    Decision,
    HumanAction,
    /// An agent raised it.
    Agent,
    /// A gate could not run, or the agent says that it is wrong.
    Gate,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub question: Question,
    pub text: String,
}

const ASSENT: &str = "accept accepted approve approved complete completed confirm confirmed continue correct done fine \
    finished go good great lgtm ok okay pass passed passes perfect proceed ship sure verified works y yeah yep yes 👍 ✅";

/// What may surround an assent without adding to it.
const FILLER: &str = "ahead all and anyway as can checked everything expected for i i've is it it's job look looks me nice \
    now on please really so tested thank thanks that that's this to very we well you";

const REFUSAL: &str = "add although broken but cannot change except fail failed fails fix however instead make missing n \
    needs no nope not reject rejected remove should though unless wrong";

impl Reply {
    /// Whether the plan may simply go on. A doubtful approval is none: asking again costs less than shipping a fault.
    pub(crate) fn lets_pass(&self) -> bool {
        let text = self.text.to_lowercase().replace('’', "'").replace("no issues", "").replace("no problems", "");
        let words = text.split(|c: char| c.is_whitespace() || ".,;:!-–—\"()".contains(c));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
        match self.question.kind {
            QuestionKind::Decision => true,
            QuestionKind::Agent => false,
            // The answer to an action is often a fact for later tasks, such as an address.
            QuestionKind::HumanAction => {
                !words.iter().any(|word| is_in(REFUSAL, word) || word.ends_with("n't") || word.ends_with('?'))
            }
            QuestionKind::HumanVerify | QuestionKind::Gate => {
                words.iter().any(|word| is_in(ASSENT, word))
                    && words.iter().all(|word| is_in(ASSENT, word) || is_in(FILLER, word))
            }
        }
    }

    /// The answer, with an option's name spelt out if it was picked by id or by number.
    pub(crate) fn meaning(&self) -> String {
        let text = self.text.trim();
        let options = &self.question.options;
        let by_id = options.iter().find(|option| option.id.eq_ignore_ascii_case(text));
        let by_number = || options.get(text.parse::<usize>().ok()?.checked_sub(1)?);
        by_id.or_else(by_number).map_or_else(|| text.to_owned(), |option| format!("{} ({})", option.id, option.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply(kind: QuestionKind, text: &str) -> Reply {
        let options = vec![Choice { id: "pg".into(), name: "PostgreSQL".into() }];
        Reply { question: Question { task: 1, kind, text: String::new(), options }, text: text.into() }
    }

    #[test]
    fn only_a_plain_yes_approves() {
        let approvals = ["approved", "Yes!", "looks good to me", "LGTM, thanks", "ok, no issues", "go ahead", "👍"];
        for text in approvals {
            assert!(reply(QuestionKind::HumanVerify, text).lets_pass(), "{text}");
        }
        let refusals = ["no", "not approved", "yes, but the logo is off", "doesn’t look good", "the button is red"];
        let half_assents = ["ok fix it", "go back and redo it", "Login works, logout crashes", "is it done?"];
        for text in refusals.into_iter().chain(half_assents) {
            assert!(!reply(QuestionKind::HumanVerify, text).lets_pass(), "{text}");
        }
    }

    #[test]
    fn an_action_is_done_unless_refused() {
        assert!(reply(QuestionKind::HumanAction, "the bucket is called assets").lets_pass());
        assert!(!reply(QuestionKind::HumanAction, "I can't log in").lets_pass());
    }

    #[test]
    fn an_option_is_picked_by_id_or_number() {
        for text in ["PG", "1"] {
            assert_eq!(reply(QuestionKind::Decision, text).meaning(), "pg (PostgreSQL)");
        }
        assert_eq!(reply(QuestionKind::Decision, "neither").meaning(), "neither");
    }
}
