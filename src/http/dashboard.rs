//! The dashboard's files, embedded in the binary. They hold no project data, so they need no token.

use axum::Router;
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::{MethodRouter, get};

/// Only our own files load, requests stay with this server, and no string can become markup or script.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; \
    trusted-types 'none'";

const PAGE: &str = include_str!("../../templates/dashboard/index.html");

macro_rules! embed {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../templates/dashboard/", $name))),)*]
    };
}

const ASSETS: &[(&str, &str)] = embed![
    "core/actions.js",
    "core/api.js",
    "core/dom.js",
    "core/drafts.js",
    "core/events.js",
    "core/format.js",
    "core/patch.js",
    "core/redraw.js",
    "core/resources.js",
    "core/route.js",
    "core/token.js",
    "logo.svg",
    "main.js",
    "morning/answers.js",
    "morning/landed.js",
    "morning/page.js",
    "morning/spending.js",
    "phases/dry-run.js",
    "phases/list.js",
    "phases/options.js",
    "run/attempts.js",
    "run/attention.js",
    "run/checks.js",
    "run/controls.js",
    "run/event-list.js",
    "run/evidence.js",
    "run/links.js",
    "run/looks.js",
    "run/page.js",
    "run/panels.js",
    "run/plan.js",
    "run/pull-request.js",
    "run/question.js",
    "run/task.js",
    "run/time-scale.js",
    "run/timeline.js",
    "run/undo.js",
    "run/verification.js",
    "shell.js",
    "sign-in.js",
    "styles/controls.css",
    "styles/dialogs.css",
    "styles/graph.css",
    "styles/layout.css",
    "styles/markdown.css",
    "styles/morning.css",
    "styles/run.css",
    "styles/team.css",
    "styles/theme.css",
    "styles/timeline.css",
    "team/board.js",
    "team/held.js",
    "team/sessions.js",
    "team/spawn.js",
    "team/ticket.js",
    "ui/dialog.js",
    "ui/diff.js",
    "ui/disclosure.js",
    "ui/edges.js",
    "ui/finding.js",
    "ui/forms.js",
    "ui/graph.js",
    "ui/icons.js",
    "ui/log.js",
    "ui/markdown.js",
    "ui/parts.js",
    "ui/status.js",
    "ui/theme.js",
];

pub(super) fn routes() -> Router {
    let page = Router::new().route("/", file("index.html", PAGE));
    ASSETS.iter().fold(page, |router, (name, text)| router.route(&format!("/assets/{name}"), file(name, text)))
}

fn file(name: &str, text: &'static str) -> MethodRouter {
    let content_type = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        // The next server on this port may be another version.
        (header::CACHE_CONTROL, "no-cache"),
    ];
    get(async move || (headers, text).into_response())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_script_style_and_picture_is_embedded() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/templates/dashboard");
        let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
        let names = files.map(|file| file.path().strip_prefix(folder).unwrap().display().to_string());
        let served: Vec<_> =
            names.filter(|name| [".js", ".css", ".svg"].iter().any(|end| name.ends_with(end))).collect();
        assert_eq!(served, ASSETS.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    }
}
