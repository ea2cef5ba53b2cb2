//! What a plan asks a person, and how their free text is understood.

mod assent;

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
    /// A finding still stands after the rounds of fixes.
    Finding,
    /// The reviewer crashed or answered nonsense.
    Review,
}

impl QuestionKind {
    /// It is about a verdict on finished work, which `accept` overrules and the next run reaches afresh.
    pub(crate) fn is_about_a_verdict(self) -> bool {
        matches!(self, Self::Gate | Self::Finding | Self::Review)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub question: Question,
    pub text: String,
}

impl Reply {
    /// Whether the plan may simply go on. A doubtful approval is none: asking again costs less than shipping a fault.
    pub(crate) fn lets_pass(&self) -> bool {
        match self.question.kind {
            QuestionKind::Decision => {
                self.picked().is_some() || assent::decides(&self.text, self.question.options.len())
            }
            QuestionKind::Agent => false,
            QuestionKind::HumanAction => assent::is_done(&self.text, &self.question.text),
            QuestionKind::HumanVerify => assent::is_plain_yes(&self.text, &self.question.text),
            QuestionKind::Finding => assent::is_plain_yes(&self.text, "") && !assent::may_only_agree(&self.text),
            QuestionKind::Gate | QuestionKind::Review => assent::is_plain_yes(&self.text, ""),
        }
    }

    /// The answer, with an option's name spelt out if it was picked by id or by number.
    pub(crate) fn meaning(&self) -> String {
        self.picked().map_or_else(|| self.text.trim().to_owned(), |option| format!("{} ({})", option.id, option.name))
    }

    fn picked(&self) -> Option<&Choice> {
        let (text, options) = (self.text.trim(), &self.question.options);
        let by_id = options.iter().find(|option| option.id.eq_ignore_ascii_case(text));
        let by_number = || options.get(text.parse::<usize>().ok()?.checked_sub(1)?);
        by_id.or_else(by_number).or_else(|| options.iter().find(|option| option.name.eq_ignore_ascii_case(text)))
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
    fn a_request_in_the_words_of_an_approval_is_none() {
        for text in [
            "please correct this",
            "complete it please",
            "I expected it to pass",
            "please confirm",
            "look good please?",
        ] {
            assert!(!reply(QuestionKind::HumanVerify, text).lets_pass(), "{text}");
        }
        for text in ["correct", "All 6 checks pass.", "yes please", "it works as expected", "Tested it - all good"] {
            assert!(reply(QuestionKind::HumanVerify, text).lets_pass(), "{text}");
        }
    }

    #[test]
    fn an_action_is_done_only_when_the_answer_says_so() {
        for text in [
            "done",
            "ok",
            "Created: https://example.com/b?x=1",
            "done, the bucket is called assets",
            "I've added the key",
        ] {
            assert!(reply(QuestionKind::HumanAction, text).lets_pass(), "{text}");
        }
        let put_off =
            ["I will do it tomorrow", "almost done", "done except for the key", "not done", "get it done", "done?"];
        let failed =
            ["havent done it", "nobody configured it", "done with 1 of 3", "created it, the card was declined"];
        for text in put_off.into_iter().chain(failed).chain([
            "I can't log in",
            "cancel",
            "nein",
            "the bucket is called assets",
            "",
        ]) {
            assert!(!reply(QuestionKind::HumanAction, text).lets_pass(), "{text}");
        }
    }

    #[test]
    fn the_word_that_a_checkpoint_asks_for_approves() {
        for (signal, answer, passes) in
            [("aprovado", "Aprovado!", true), ("aprovado", "não", false), ("skip", "skip", false)]
        {
            let mut reply = reply(QuestionKind::HumanVerify, answer);
            reply.question.text = format!("Look.\n\nTo go on: Type \"{signal}\"");
            assert_eq!(reply.lets_pass(), passes, "{answer}");
        }
    }

    #[test]
    fn agreeing_with_a_finding_does_not_land_it() {
        for (text, lands) in [("correct", false), ("Yes, confirmed", false), ("continue", false), ("accept it", true)] {
            assert_eq!(reply(QuestionKind::Finding, text).lets_pass(), lands, "{text}");
        }
    }

    #[test]
    fn a_decision_needs_an_answer_that_decides() {
        let decides = |text| {
            let mut reply = reply(QuestionKind::Decision, text);
            reply.question.options.push(Choice { id: "lite".into(), name: "SQLite".into() });
            reply.lets_pass()
        };
        assert_eq!(["2", "lite", "Neither: use MySQL", "wait for the lock, then pg", "8080"].map(decides), [true; 5]);
        assert_eq!(["3", "yes", "no", "what is the difference?", "wait, I need to think"].map(decides), [false; 5]);
    }

    #[test]
    fn an_option_is_picked_by_id_or_number() {
        for text in ["PG", "1"] {
            assert_eq!(reply(QuestionKind::Decision, text).meaning(), "pg (PostgreSQL)");
        }
        assert_eq!(reply(QuestionKind::Decision, "neither").meaning(), "neither");
    }
}
