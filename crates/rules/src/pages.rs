//! The explanation of each rule, read from the same pages that `docs/rules/` publishes.

use crate::{Rule, SystemId};

/// One rule's section of a page, which opens with a heading such as `### DOL-15 Detox`.
#[derive(Clone, Copy, Debug)]
pub struct Page {
    /// The rule's id.
    pub id: Rule,
    /// The rest of its heading.
    pub title: &'static str,
    /// Its explanation, as Markdown.
    pub text: &'static str,
}

/// Every rule, in the pages' order.
pub fn all() -> impl Iterator<Item = Page> + Clone {
    let pages =
        [include_str!("../pages/common.md")].into_iter().chain(SystemId::ALL.iter().map(|system| system.page()));
    pages.flat_map(|page| page.split("\n### ").skip(1)).filter_map(|section| {
        let (heading, rest) = section.split_once('\n')?;
        let (id, title) = heading.split_once(' ')?;
        Some(Page { id, title, text: rest.split("\n## ").next()?.trim() })
    })
}

/// The rule of this id, in any letter case.
pub fn find(id: &str) -> Option<Page> {
    all().find(|page| page.id.eq_ignore_ascii_case(id))
}
