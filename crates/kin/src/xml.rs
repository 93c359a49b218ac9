//! What the URDF and SRDF readers share: bounded input, strict numbers, and errors that give their place.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use roxmltree::{Document, Node};

use crate::Error;

/// The longest URDF or SRDF that is read.
pub const MAX_DOCUMENT_BYTES: usize = 8 << 20;
/// The most quoted values from one `<` to the next. The parser compares each attribute of an element
/// with every other.
const MAX_ATTRIBUTES: usize = 256;
/// The most `xmlns` declarations. The parser copies those in scope for each element that adds one.
const MAX_NAMESPACES: usize = 4096;

fn refusal(reason: String) -> Error {
    Error::Document { file: None, line: None, reason }
}

fn check_size(bytes: usize) -> Result<(), Error> {
    if bytes > MAX_DOCUMENT_BYTES {
        return Err(refusal(format!(
            "the text is longer than the limit of {} MiB",
            MAX_DOCUMENT_BYTES >> 20
        )));
    }
    Ok(())
}

/// Reads a file with `parse`, and names it in any error.
pub(crate) fn load<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, Error>) -> Result<T, Error> {
    let unreadable = |cause| Error::Read { file: path.into(), cause };
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_DOCUMENT_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    check_size(bytes.len())
        .and_then(|()| {
            parse(str::from_utf8(&bytes).map_err(|cause| unreadable(std::io::Error::other(cause)))?)
        })
        .map_err(|error| match error {
            Error::Document { line, reason, .. } => Error::Document { file: Some(path.into()), line, reason },
            other => other,
        })
}

/// Parses XML that is within the limits. The parser does not recurse, so nesting needs no limit of its own.
pub(crate) fn parse(text: &str) -> Result<Document<'_>, Error> {
    check_size(text.len())?;
    if text.split('<').any(|tag| tag.matches(['"', '\'']).count() > 2 * MAX_ATTRIBUTES) {
        return Err(refusal(format!("an element has more than the limit of {MAX_ATTRIBUTES} attributes")));
    }
    if text.matches("xmlns").count() > MAX_NAMESPACES {
        return Err(refusal(format!("there are more than the limit of {MAX_NAMESPACES} namespaces")));
    }
    Document::parse(text).map_err(|cause| {
        refusal(match &cause {
            roxmltree::Error::UnknownNamespace(prefix, _) if prefix == "xacro" => {
                format!("{cause}: {EXPAND_XACRO}")
            }
            _ => format!("not well-formed XML: {cause}"),
        })
    })
}

/// Hands the `<robot>` element of a fully expanded document to `read`.
pub(crate) fn with_robot<T>(text: &str, read: impl FnOnce(Element) -> Result<T, Error>) -> Result<T, Error> {
    let document = parse(text)?;
    let robot = Element(document.root_element());
    if robot.tag() != "robot" {
        return Err(robot.error("the root element must be <robot>"));
    }
    robot.refuse_macros()?;
    read(robot)
}

const EXPAND_XACRO: &str = "this is xacro; expand the file with the `xacro` program first";

/// An element whose errors give its line and its owner.
#[derive(Clone, Copy)]
pub(crate) struct Element<'a>(Node<'a, 'a>);

impl<'a> Element<'a> {
    pub fn tag(self) -> &'a str {
        self.0.tag_name().name()
    }

    /// Finding a line scans the text, so this is for errors only, of which there is one.
    pub fn at_line(self, reason: String) -> Error {
        let line = self.0.document().text_pos_at(self.0.range().start).row;
        Error::Document { file: None, line: Some(line), reason }
    }

    pub fn error(self, reason: impl Display) -> Error {
        self.at_line(self.remark(reason))
    }

    /// `reason`, after this element's tag and the name of the link, joint or group that holds it.
    pub fn remark(self, reason: impl Display) -> String {
        let named = |node: Node<'a, 'a>| Some((Element(node), node.attribute("name")?));
        let below_root = self.0.ancestors().filter(|node| node.parent_element().is_some());
        match below_root.last().and_then(named) {
            Some((owner, name)) if owner.0 == self.0 => format!("{} `{name}`: {reason}", self.tag()),
            Some((owner, name)) => format!("<{}> of {} `{name}`: {reason}", self.tag(), owner.tag()),
            None => format!("<{}>: {reason}", self.tag()),
        }
    }

    /// A macro could stand for anything, so one among elements that are read is never skipped.
    pub fn refuse_macros(self) -> Result<(), Error> {
        let is_macro = |child: &Self| {
            child.0.tag_name().namespace().is_some_and(|uri| {
                uri.contains("xacro") || child.0.lookup_namespace_uri(Some("xacro")) == Some(uri)
            })
        };
        self.elements().find(is_macro).map_or(Ok(()), |child| Err(child.error(EXPAND_XACRO)))
    }

    pub fn elements(self) -> impl Iterator<Item = Self> {
        self.0.children().filter(Node::is_element).map(Self)
    }

    /// The direct children with this tag; those of an extension's namespace do not count.
    pub fn children(self, tag: &'a str) -> impl Iterator<Item = Self> {
        let namespace = self.0.tag_name().namespace();
        self.elements().filter(move |child| child.tag() == tag && child.0.tag_name().namespace() == namespace)
    }

    /// A child that may appear once at most.
    pub fn child(self, tag: &'a str) -> Result<Option<Self>, Error> {
        let mut found = self.children(tag);
        let first = found.next();
        found.next().map_or(Ok(first), |second| Err(second.error("may appear only once")))
    }

    pub fn required_child(self, tag: &'a str) -> Result<Self, Error> {
        self.child(tag)?.ok_or_else(|| self.error(format_args!("<{tag}> is missing")))
    }

    pub fn text(self, key: &str) -> Result<Option<&'a str>, Error> {
        match self.0.attribute(key) {
            Some(text) if text.replace("$(find ", "").contains("$(") || text.contains("${") => {
                Err(self.error(format_args!("{key}=\"{text}\": {EXPAND_XACRO}")))
            }
            text => Ok(text),
        }
    }

    pub fn required_text(self, key: &str) -> Result<&'a str, Error> {
        let text = self.text(key)?.filter(|text| !text.is_empty());
        self.required(key, text)
    }

    pub fn required<T>(self, key: &str, value: Option<T>) -> Result<T, Error> {
        value.ok_or_else(|| self.error(format_args!("`{key}` is missing")))
    }

    /// Any count of finite numbers, separated by white space.
    pub fn list(self, key: &str) -> Result<Option<Vec<f64>>, Error> {
        let number = |word: &str| {
            let value = word.parse().ok().filter(|value: &f64| value.is_finite());
            value.ok_or_else(|| self.error(format_args!("`{key}` holds `{word}`, not a finite number")))
        };
        self.text(key)?.map(|text| text.split_whitespace().map(number).collect()).transpose()
    }

    pub fn numbers<const N: usize>(self, key: &str) -> Result<Option<[f64; N]>, Error> {
        let miscount =
            |list: Vec<f64>| self.error(format_args!("`{key}` has {} numbers, not {N}", list.len()));
        self.list(key)?.map(|list| list.try_into().map_err(miscount)).transpose()
    }

    pub fn number(self, key: &str) -> Result<Option<f64>, Error> {
        Ok(self.numbers(key)?.map(|[value]| value))
    }

    pub fn required_number(self, key: &str) -> Result<f64, Error> {
        self.required(key, self.number(key)?)
    }
}
