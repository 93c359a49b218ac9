//! The triangles of a `<geometry>`.

use super::positions::Sources;
use super::xml::{Element, Ids};
use crate::mesh::polygon::{fan, triangulate};
use crate::{Error, MAX_TRIANGLES, Point};

/// Appends the triangles, in the geometry's own frame. A line is a triangle of no area.
pub fn read<'a>(
    geometry: Element<'a>,
    ids: &Ids<'a>,
    sources: &mut Sources,
    triangles: &mut Vec<[Point; 3]>,
) -> Result<(), Error> {
    if let Some(other) = geometry.children().find(|child| !matches!(child.tag(), "asset" | "mesh" | "extra"))
    {
        return Err(other.error("only <mesh> geometry is supported; export it as triangles"));
    }
    for primitive in geometry.child("mesh")?.children() {
        match primitive.tag() {
            "source" | "vertices" | "extra" => {}
            "triangles" | "polylist" | "polygons" | "tristrips" | "trifans" | "lines" | "linestrips" => {
                cut(primitive, &corner_lists(primitive, ids, sources)?, triangles)?;
            }
            _ => return Err(primitive.error("this is not a kind of primitive")),
        }
        if triangles.len() > MAX_TRIANGLES {
            return Err(Error::TooManyTriangles(triangles.len()));
        }
    }
    Ok(())
}

/// The corners in each `<p>`.
fn corner_lists<'a>(
    primitive: Element<'a>,
    ids: &Ids<'a>,
    sources: &mut Sources,
) -> Result<Vec<Vec<Point>>, Error> {
    if let Some(other) =
        primitive.children().find(|child| !matches!(child.tag(), "input" | "vcount" | "p" | "extra"))
    {
        return Err(other.error("this is not supported; export the mesh as triangles"));
    }
    if primitive.all("p").all(|list| list.words().next().is_none()) {
        return Ok(Vec::new());
    }
    let offset = |input: Element| Ok::<_, Error>(usize::from(input.attribute::<u16>("offset")?.unwrap_or(0)));
    // Inputs may share an offset, so the greatest one gives the number of indices at each corner.
    let stride =
        primitive.all("input").try_fold(1, |stride, input| offset(input).map(|at| stride.max(at + 1)))?;
    let input = primitive.input("VERTEX")?;
    let (first, positions) =
        (offset(input)?, sources.positions(ids, ids.follow(input, "source", "vertices")?)?);
    let mut room = 3 * MAX_TRIANGLES;
    let corners = |list: Element| {
        let count = list.words().count();
        if !count.is_multiple_of(stride) {
            return Err(list.error(format!("it has {count} indices, but each corner takes {stride}")));
        }
        let too_many = || list.error(format!("it is over the limit of {MAX_TRIANGLES} triangles"));
        room = room.checked_sub(count / stride).ok_or_else(too_many)?;
        let indices = list.words().skip(first).step_by(stride);
        indices.map(|word| positions.get(word).map_err(|reason| list.error(reason))).collect()
    };
    primitive.all("p").map(corners).collect()
}

fn cut(primitive: Element, lists: &[Vec<Point>], triangles: &mut Vec<[Point; 3]>) -> Result<(), Error> {
    let kind = primitive.tag();
    let mut pieces: Vec<&[Point]> = Vec::new();
    match kind {
        "triangles" | "lines" => {
            let size = if kind == "lines" { 2 } else { 3 };
            for list in lists {
                if !list.len().is_multiple_of(size) {
                    return Err(
                        primitive.error(format!("it has {} corners, not a multiple of {size}", list.len()))
                    );
                }
                pieces.extend(list.chunks(size));
            }
        }
        "polylist" if !lists.is_empty() => {
            let vcount = primitive.child("vcount")?;
            primitive.child("p")?;
            let mismatch =
                || vcount.error(format!("it does not add up to the {} corners in <p>", lists[0].len()));
            let mut rest = &lists[0][..];
            for size in vcount.numbers::<usize>()? {
                pieces.push(rest.split_off(..size).ok_or_else(mismatch)?);
            }
            if !rest.is_empty() {
                return Err(mismatch());
            }
        }
        _ => pieces.extend(lists.iter().map(Vec::as_slice)),
    }
    // SketchUp writes too high a count for lines.
    let declared = primitive.attribute("count")?.filter(|_| kind != "lines").unwrap_or(0);
    if pieces.len() < declared {
        return Err(primitive.error(format!("its count is {declared}, but it holds only {}", pieces.len())));
    }
    for corners in pieces {
        match kind {
            _ if corners.len() < 3 => triangulate(corners, triangles),
            "linestrips" => corners.windows(2).for_each(|ends| triangulate(ends, triangles)),
            "trifans" => triangles.extend(fan(corners)),
            // Every second triangle of a strip is listed backwards.
            "tristrips" => triangles.extend(
                corners
                    .windows(3)
                    .enumerate()
                    .map(|(at, three)| [three[at % 2], three[1 - at % 2], three[2]]),
            ),
            _ => triangulate(corners, triangles),
        }
    }
    Ok(())
}
