//! What a plan needs a person to set up with an outside service.

use serde::{Deserialize, Serialize};

use super::file_list;
use super::frontmatter::Node;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Service {
    pub name: String,
    pub why: String,
    pub variables: Vec<SetupStep>,
    /// Accounts to open and settings to make.
    pub tasks: Vec<SetupStep>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SetupStep {
    pub what: String,
    /// Where to find it or do it; may be empty.
    pub place: String,
}

impl Service {
    pub(super) fn all_from_yaml(list: &Node) -> Vec<Self> {
        let services = list.items().map(Self::from_yaml);
        services.filter(|service| !file_list::means_none(&service.name) && service.name != "false").collect()
    }

    fn from_yaml(node: &Node) -> Self {
        let step = |item: &Node| {
            let texts = |keys: &[&str]| keys.iter().filter_map(|key| item.text_of(key)).collect::<Vec<_>>();
            SetupStep {
                what: texts(&["name", "task"]).pop().unwrap_or_else(|| item.to_text()),
                place: texts(&["source", "location", "url", "details"]).join("; "),
            }
        };
        let steps = |key| node.get(key).into_iter().flat_map(Node::items).map(step);
        Self {
            name: node.text_of("service").unwrap_or_else(|| node.to_text()),
            why: node.text_of("why").unwrap_or_default(),
            variables: steps("env_vars").collect(),
            tasks: ["account_setup", "dashboard_config", "local_dev"].into_iter().flat_map(steps).collect(),
        }
    }
}
