//! Bounded XML, references by id, and errors that give their place.

use std::collections::HashMap;
use std::fmt::Display;
use std::str::FromStr;

use roxmltree::{Document, Node, NodeId, ParsingOptions};

use crate::Error;
use crate::input::parse;

const MAX_XML_NODES: u32 = 4_000_000;
/// The parser takes quadratic time in the attributes of one element, and in namespace declarations.
const MAX_ATTRIBUTES: usize = 256;
const MAX_NAMESPACES: usize = 4096;

pub fn document(text: &str) -> Result<Document<'_>, Error> {
    let crowded =
        text.split('<').any(|tag| tag.bytes().filter(|&byte| byte == b'=').count() > MAX_ATTRIBUTES);
    if crowded || text.matches("xmlns").count() > MAX_NAMESPACES {
        return Err(Error::Xml(format!(
            "it is over the limit of {MAX_ATTRIBUTES} attributes on an element, or of {MAX_NAMESPACES} namespaces"
        )));
    }
    let options = ParsingOptions { nodes_limit: MAX_XML_NODES, ..Default::default() };
    Document::parse_with_options(text, options).map_err(|cause| match cause {
        roxmltree::Error::NodesLimitReached => {
            Error::Xml(format!("it has over the limit of {MAX_XML_NODES} nodes"))
        }
        _ => Error::Xml(cause.to_string()),
    })
}

#[derive(Clone, Copy)]
pub struct Element<'a>(pub Node<'a, 'a>);

impl<'a> Element<'a> {
    pub fn tag(self) -> &'a str {
        self.0.tag_name().name()
    }

    pub fn key(self) -> NodeId {
        self.0.id()
    }

    pub fn error(self, reason: impl Display) -> Error {
        let line = self.0.document().text_pos_at(self.0.range().start).row as usize;
        Error::Line { line, reason: format!("<{:.40}>: {reason}", self.tag()) }
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.0.children().filter(Node::is_element).map(Self)
    }

    pub fn all(self, tag: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    pub fn descendants(self, tag: &str) -> impl Iterator<Item = Self> {
        self.0.descendants().map(Self).filter(move |element| element.tag() == tag)
    }

    pub fn child(self, tag: &str) -> Result<Self, Error> {
        self.only(self.all(tag), format_args!("<{tag}>"))
    }

    pub fn input(self, semantic: &str) -> Result<Self, Error> {
        let inputs = self.all("input").filter(|input| input.0.attribute("semantic") == Some(semantic));
        self.only(inputs, format_args!("<input> of semantic {semantic}"))
    }

    fn only(self, mut found: impl Iterator<Item = Self>, what: impl Display) -> Result<Self, Error> {
        let first = found.next().filter(|_| found.next().is_none());
        first.ok_or_else(|| self.error(format!("it needs exactly one {what}")))
    }

    pub fn attribute<T: FromStr>(self, name: &str) -> Result<Option<T>, Error> {
        let value = self.0.attribute(name).map(|value| parse(value.trim_ascii(), "a valid number"));
        value.transpose().map_err(|reason| self.error(format!("{name}: {reason}")))
    }

    pub fn words(self) -> impl Iterator<Item = &'a str> {
        self.0
            .children()
            .filter(Node::is_text)
            .filter_map(|node| node.text())
            .flat_map(str::split_ascii_whitespace)
    }

    pub fn numbers<T: FromStr>(self) -> Result<Vec<T>, Error> {
        self.words().map(|word| parse(word, "a valid number").map_err(|reason| self.error(reason))).collect()
    }

    pub fn array<const N: usize>(self) -> Result<[f64; N], Error> {
        let numbers = self.numbers::<f64>()?.try_into().ok();
        let finite = numbers.filter(|numbers: &[f64; N]| numbers.iter().all(|number| number.is_finite()));
        finite.ok_or_else(|| self.error(format!("it needs {N} finite numbers")))
    }
}

/// Elements by tag and id, since exporters give one id to elements of different kinds. `None` marks
/// an id that is ambiguous even so.
pub struct Ids<'a>(HashMap<(&'a str, &'a str), Option<Element<'a>>>);

impl<'a> Ids<'a> {
    pub fn new(root: Element<'a>) -> Self {
        let mut ids = HashMap::new();
        for element in root.0.descendants().map(Element) {
            if let Some(id) = element.0.attribute("id") {
                ids.entry((element.tag(), id)).and_modify(|found| *found = None).or_insert(Some(element));
            }
        }
        Self(ids)
    }

    /// The `tag` element that an attribute of `from` refers to.
    pub fn follow(&self, from: Element<'a>, attribute: &str, tag: &'a str) -> Result<Element<'a>, Error> {
        let url = from.0.attribute(attribute).ok_or_else(|| from.error(format!("it has no {attribute}")))?;
        match self.0.get(&(tag, url.strip_prefix('#').unwrap_or(url))) {
            Some(Some(element)) => Ok(*element),
            Some(None) => Err(from.error(format!("`{url:.200}` names more than one <{tag}>"))),
            None => Err(from.error(format!("`{url:.200}` names no <{tag}> in this file"))),
        }
    }
}
