//! The positions that a primitive's indices refer to.

use std::collections::HashMap;
use std::rc::Rc;

use roxmltree::NodeId;

use super::xml::{Element, Ids};
use crate::input::parse;
use crate::{Error, Point};

/// An `<accessor>`, checked to lie within its array.
#[derive(Clone)]
pub struct Positions {
    values: Rc<Vec<f64>>,
    /// Where the first point's x, y and z are.
    starts: [usize; 3],
    stride: usize,
    count: usize,
}

impl Positions {
    pub fn get(&self, word: &str) -> Result<Point, String> {
        let index: usize = parse(word, "an index")?;
        if index >= self.count {
            return Err(format!("it names vertex {index}, but there are only {}", self.count));
        }
        let at @ [x, y, z] = self.starts.map(|start| self.values[start + index * self.stride]);
        if !at.iter().all(|value| value.is_finite()) {
            return Err(format!("vertex {index} is {at:?}, which is not finite"));
        }
        Ok(Point::new(x, y, z))
    }
}

/// What has been read so far, so that no element is read twice however often it is named.
#[derive(Default)]
pub struct Sources {
    positions: HashMap<NodeId, Positions>,
    arrays: HashMap<NodeId, Rc<Vec<f64>>>,
}

impl Sources {
    /// Of a `<vertices>`, or of the `<source>` that one names.
    pub fn positions<'a>(&mut self, ids: &Ids<'a>, element: Element<'a>) -> Result<Positions, Error> {
        if let Some(known) = self.positions.get(&element.key()) {
            return Ok(known.clone());
        }
        let positions = match element.tag() {
            "vertices" => self.positions(ids, ids.follow(element.input("POSITION")?, "source", "source")?)?,
            _ => self.access(ids, element.child("technique_common")?.child("accessor")?)?,
        };
        self.positions.insert(element.key(), positions.clone());
        Ok(positions)
    }

    fn access<'a>(&mut self, ids: &Ids<'a>, accessor: Element<'a>) -> Result<Positions, Error> {
        let values = self.array(ids.follow(accessor, "source", "float_array")?)?;
        let offset: usize = accessor.attribute("offset")?.unwrap_or(0);
        let stride: usize = accessor.attribute("stride")?.unwrap_or(1);
        let count: usize = accessor.attribute("count")?.ok_or_else(|| accessor.error("it has no count"))?;
        // A parameter without a name is a value to step over.
        let named =
            accessor.all("param").take(stride).enumerate().filter(|(_, param)| param.0.has_attribute("name"));
        let slots: Vec<usize> = named.map(|(slot, _)| slot.saturating_add(offset)).collect();
        let starts = *slots
            .first_chunk()
            .ok_or_else(|| accessor.error("it needs three named <param> within its stride"))?;
        let [.., z]: [usize; 3] = starts;
        if count > 0 && (count - 1).saturating_mul(stride).saturating_add(z) >= values.len() {
            return Err(
                accessor.error(format!("{count} points do not fit in its array of {} numbers", values.len()))
            );
        }
        Ok(Positions { values, starts, stride, count })
    }

    fn array(&mut self, array: Element) -> Result<Rc<Vec<f64>>, Error> {
        if let Some(known) = self.arrays.get(&array.key()) {
            return Ok(known.clone());
        }
        let values = Rc::new(array.numbers()?);
        if let Some(count) = array.attribute("count")?.filter(|&count: &usize| count != values.len()) {
            return Err(array.error(format!("it has {} numbers, but its count is {count}", values.len())));
        }
        self.arrays.insert(array.key(), values.clone());
        Ok(values)
    }
}
