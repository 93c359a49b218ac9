//! PLY files. ply-rs-bw reads the header and binary rows. Text rows are read here, since it refuses
//! `nan` and `.5`, and ignores values past the declared ones.

use std::io::ErrorKind;

use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{
    ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult, PropertyType,
};

use crate::input::{Headed, check_padding, parse, surplus_row};
use crate::{Error, MAX_POINTS};

const AXES: [&str; 3] = ["x", "y", "z"];
/// The properties that name vertices: a face's list, and the ends of an edge.
const CORNERS: [&str; 4] = ["vertex_indices", "vertex_index", "vertex1", "vertex2"];

/// A row that holds geometry.
pub enum Item<'a> {
    Vertex([f64; 3]),
    /// The vertex numbers of a face or an edge, unchecked.
    Face(&'a [f64]),
    /// Vertices joined in some other way, such as a strip.
    Other,
}

#[derive(Default)]
struct Row {
    point: [f64; 3],
    corners: Vec<f64>,
}

impl Row {
    fn set(&mut self, name: &str, value: impl Into<f64>) {
        match AXES.iter().position(|&axis| axis == name) {
            Some(axis) => self.point[axis] = value.into(),
            None if CORNERS.contains(&name) => self.corners.push(value.into()),
            None => {}
        }
    }

    fn set_all(&mut self, name: &str, values: Vec<impl Into<f64>>) {
        values.into_iter().for_each(|value| self.set(name, value));
    }

    fn from_text(text: &str, element: &ElementDef) -> Result<Self, String> {
        let (mut row, mut words) = (Self::default(), text.split_ascii_whitespace());
        for (name, property) in &element.properties {
            let mut next = || words.next().ok_or_else(|| format!("the row ends before the end of `{name}`"));
            let count: usize = match property.data_type {
                PropertyType::Scalar(_) => 1,
                PropertyType::List(..) => parse(next()?, "the length of a list")?,
            };
            for _ in 0..count {
                row.set(name, parse::<f64>(next()?, "a number")?);
            }
        }
        words.next().map_or(Ok(row), |_| Err("the row has more values than the header declares".into()))
    }

    fn item(&self, element: &ElementDef) -> Option<Item<'_>> {
        match element.name.as_str() {
            "vertex" => Some(Item::Vertex(self.point)),
            "face" | "edge" => Some(Item::Face(&self.corners)),
            _ => (!self.corners.is_empty()).then_some(Item::Other),
        }
    }
}

impl PropertyAccess for Row {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        match property {
            Property::Char(value) => self.set(name, value),
            Property::UChar(value) => self.set(name, value),
            Property::Short(value) => self.set(name, value),
            Property::UShort(value) => self.set(name, value),
            Property::Int(value) => self.set(name, value),
            Property::UInt(value) => self.set(name, value),
            Property::Float(value) => self.set(name, value),
            Property::Double(value) => self.set(name, value),
            Property::ListChar(values) => self.set_all(name, values),
            Property::ListUChar(values) => self.set_all(name, values),
            Property::ListShort(values) => self.set_all(name, values),
            Property::ListUShort(values) => self.set_all(name, values),
            Property::ListInt(values) => self.set_all(name, values),
            Property::ListUInt(values) => self.set_all(name, values),
            Property::ListFloat(values) => self.set_all(name, values),
            Property::ListDouble(values) => self.set_all(name, values),
        }
        PropertyAccessResult::Set
    }
}

/// Hands each row of geometry to `visit`, and adds the row's place to any reason that it returns.
pub fn read(bytes: &[u8], mut visit: impl FnMut(Item) -> Result<(), String>) -> Result<(), Error> {
    let file = Headed::split(bytes, "end_header")?;
    let header = read_header(&file.header)?;
    let is_text = header.encoding == Encoding::Ascii;
    let text = String::from_utf8_lossy(if is_text { file.body } else { &[] });
    let (mut lines, mut rest) = (file.rows(&text), if is_text { &[] } else { file.body });
    let parser = Parser::<Row>::new();
    // Rows with no properties take no room, so nothing would bound their number.
    for element in header.elements.values().filter(|element| !element.properties.is_empty()) {
        let ElementDef { name, count, .. } = element;
        let mut accept = |row: Row| row.item(element).map_or(Ok(()), &mut visit);
        for done in 0..*count {
            let truncated =
                || Error::Data(format!("it is truncated: it has {done} of {count} `{name}` rows"));
            let row = match header.encoding {
                Encoding::BinaryBigEndian => parser.read_big_endian_element(&mut rest, element),
                Encoding::BinaryLittleEndian => parser.read_little_endian_element(&mut rest, element),
                Encoding::Ascii => {
                    let (line, text) = lines.next().ok_or_else(truncated)?;
                    let outcome = Row::from_text(text, element).and_then(&mut accept);
                    outcome.map_err(|reason| Error::Line { line, reason: format!("`{name}`: {reason}") })?;
                    continue;
                }
            };
            if row.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::UnexpectedEof) {
                return Err(truncated());
            }
            let outcome = row.map_err(|cause| cause.to_string()).and_then(&mut accept);
            outcome.map_err(|reason| Error::Data(format!("`{name}` row {}: {reason}", done + 1)))?;
        }
    }
    lines.next().map_or_else(|| check_padding(rest), |(line, _)| Err(surplus_row(line)))
}

fn read_header(lines: &[String]) -> Result<Header, Error> {
    let filled = lines.iter().map(|line| if line.is_empty() { "comment" } else { line });
    let text = filled.chain(["end_header"]).collect::<Vec<_>>().join("\n");
    let header = Parser::<Row>::new().read_header(&mut Reader::new(text.as_bytes())).map_err(|cause| {
        // The rest of the library's message is a dump of its grammar.
        let cause = cause.to_string();
        let kept = cause.lines().map(str::trim).take_while(|part| !part.starts_with("Error:"));
        Error::Header(format!("{:.200}", kept.collect::<Vec<_>>().join(" ")))
    })?;
    // The library keeps one of each name, which would shift every later value.
    let declared = lines.iter().filter(|line| line.starts_with("element") || line.starts_with("property"));
    if declared.count() != header.elements.values().map(|element| 1 + element.properties.len()).sum() {
        return Err(Error::Header("an element, or a property of one, is declared twice".into()));
    }
    let has_axes = |vertex: &&ElementDef| {
        let is_scalar = |axis| {
            matches!(vertex.properties.get(axis).map(|it| &it.data_type), Some(PropertyType::Scalar(_)))
        };
        AXES.into_iter().all(is_scalar)
    };
    match header.elements.get("vertex").filter(has_axes) {
        None => Err(Error::Header("it needs a `vertex` element with the properties x, y and z".into())),
        Some(vertex) if vertex.count > MAX_POINTS => Err(Error::TooManyPoints(vertex.count as u64)),
        Some(_) => Ok(header),
    }
}
