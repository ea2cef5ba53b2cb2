//! Markdown as a tree of harmless elements, from which the dashboard builds its page without ever parsing HTML.

use axum::Json;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::body::Body;
use super::error::Reply;
use crate::run::{Served, blocking};

/// Elements that lie deeper give only their text, so that no input can exhaust a stack.
const DEEPEST: usize = 24;
const LINK_SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

pub(super) fn routes() -> OpenApiRouter<Served> {
    OpenApiRouter::new().routes(routes!(parse_markdown))
}

#[derive(Deserialize, ToSchema)]
struct MarkdownText {
    text: String,
}

#[derive(Serialize, ToSchema)]
struct MarkdownTree {
    /// Each has `text`, or an HTML `tag` with `children`.
    #[schema(value_type = Vec<Object>)]
    nodes: Vec<Node>,
}

#[derive(Default, Serialize)]
struct Node {
    #[serde(skip_serializing_if = "Option::is_none")]
    tag: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    href: Option<String>,
    /// The first number of an ordered list.
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<Node>,
}

/// Parse Markdown for display
///
/// HTML stays text, a picture becomes a link to it, and a link that is not to the web or an address is dropped.
#[utoipa::path(post, path = "/markdown", tag = "server", request_body = MarkdownText, responses(
    (status = 200, body = MarkdownTree),
))]
async fn parse_markdown(Body(MarkdownText { text }): Body<MarkdownText>) -> Reply<MarkdownTree> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Ok(Json(MarkdownTree { nodes: blocking(move || Ok(nodes(&mut Parser::new_ext(&text, options), 0))).await? }))
}

/// Reads up to the end of the element that is open.
fn nodes<'a>(events: &mut impl Iterator<Item = Event<'a>>, depth: usize) -> Vec<Node> {
    let (mut found, mut flattened) = (Vec::new(), 0);
    while let Some(event) = events.next() {
        match event {
            Event::Start(_) if depth == DEEPEST => flattened += 1,
            Event::End(_) if flattened > 0 => flattened -= 1,
            Event::End(_) => break,
            Event::Start(tag) => found.push(opened(&tag, nodes(events, depth + 1))),
            Event::Code(code) => found.push(element("code", vec![text(&code)])),
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => found.push(text(&words)),
            // Plans and comments break their lines on purpose.
            Event::SoftBreak | Event::HardBreak => found.push(element("br", Vec::new())),
            Event::Rule => found.push(element("hr", Vec::new())),
            Event::TaskListMarker(ticked) => found.push(text(if ticked { "☑ " } else { "☐ " })),
            _ => {}
        }
    }
    found
}

fn opened(tag: &Tag, children: Vec<Node>) -> Node {
    let name = match tag {
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }
            if LINK_SCHEMES.iter().any(|scheme| dest_url.starts_with(scheme)) =>
        {
            let label = if children.is_empty() { vec![text(dest_url)] } else { children };
            return Node { href: Some(dest_url.to_string()), ..element("a", label) };
        }
        Tag::List(Some(first)) => return Node { start: Some(*first), ..element("ol", children) },
        Tag::TableHead => {
            return element("tr", children.into_iter().map(|cell| element("th", cell.children)).collect());
        }
        // The page's own headings come first.
        Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. } => "h3",
        Tag::Heading { .. } => "h4",
        Tag::Paragraph => "p",
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) | Tag::HtmlBlock => "pre",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableRow => "tr",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "del",
        _ => "span",
    };
    element(name, children)
}

fn element(tag: &'static str, children: Vec<Node>) -> Node {
    Node { tag: Some(tag), children, ..Node::default() }
}

fn text(words: &str) -> Node {
    Node { text: Some(words.to_owned()), ..Node::default() }
}
