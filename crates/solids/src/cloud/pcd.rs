//! PCD files. pcd-rs reads the header and unpacks LZF. The rows are read here, since it takes
//! `COUNT 0` for 1, and allocates and indexes by sizes that it has not checked.

use pcd_rs::{DynReader, DynRecord, Field, ValueKind};

use super::{MAX_POINTS, Points};
use crate::input::{Headed, check_padding, parse, surplus_row};
use crate::{Error, MAX_FILE_BYTES};

/// Three bytes of LZF stand for at most 264.
const MAX_LZF_RATIO: u64 = 88;

struct Column {
    name: String,
    kind: ValueKind,
    count: u64,
}

impl Column {
    fn bytes(&self) -> u64 {
        self.kind.byte_size() as u64 * self.count
    }
}

struct Layout {
    columns: Vec<Column>,
    rows: usize,
}

pub fn read(bytes: &[u8], cloud: &mut Points) -> Result<(), Error> {
    let file = Headed::split(bytes, "DATA")?;
    let mut layout = Layout::new(&file.header)?;
    match file.argument.as_str() {
        "ascii" => layout.read_text(&file, cloud),
        "binary" => layout.read_binary(take(file.body, layout.bytes())?, false, cloud),
        "binary_compressed" => {
            let unpacked = layout.unpack(file.body)?;
            layout.read_binary(&unpacked, true, cloud)
        }
        other => Err(Error::Header(format!("DATA is `{other:.40}`, not ascii, binary or binary_compressed"))),
    }
}

/// The first `needed` bytes, which only padding may follow.
fn take(bytes: &[u8], needed: u64) -> Result<&[u8], Error> {
    if (bytes.len() as u64) < needed {
        return Err(Error::Data(format!(
            "it is truncated: it has {} bytes, and needs {needed}",
            bytes.len()
        )));
    }
    let (data, rest) = bytes.split_at(needed as usize);
    check_padding(rest).map(|()| data)
}

impl Layout {
    fn new(header: &[String]) -> Result<Self, Error> {
        // Declared as text, so that the library leaves the body alone.
        let text = header.join("\n") + "\nDATA ascii\n";
        let reader =
            DynReader::from_bytes(text.as_bytes()).map_err(|cause| Error::Header(cause.to_string()))?;
        let meta = reader.meta();
        let (width, height, rows) = (meta.width, meta.height, meta.num_points);
        if rows > MAX_POINTS as u64 {
            return Err(Error::TooManyPoints(rows));
        }
        if width.checked_mul(height) != Some(rows) {
            return Err(Error::Header(format!(
                "POINTS is {rows}, but WIDTH is {width} and HEIGHT is {height}"
            )));
        }
        let mut counts = header
            .iter()
            .map(|line| line.split('#').next().unwrap_or_default().split_ascii_whitespace())
            .filter_map(|mut words| words.next()?.eq_ignore_ascii_case("COUNT").then_some(words))
            .next_back()
            .into_iter()
            .flatten();
        let columns = meta.field_defs.iter().map(|field| {
            let count = counts.next().and_then(|word| word.parse().ok()).unwrap_or(field.count);
            Column { name: field.name.clone(), kind: field.kind, count: count.min(MAX_FILE_BYTES + 1) }
        });
        let layout = Self { columns: columns.collect(), rows: rows as usize };
        if layout.row_bytes() > MAX_FILE_BYTES {
            return Err(Error::Header(format!("SIZE and COUNT make a row of over {MAX_FILE_BYTES} bytes")));
        }
        Ok(layout)
    }

    fn row_bytes(&self) -> u64 {
        self.columns.iter().map(Column::bytes).sum()
    }

    fn bytes(&self) -> u64 {
        self.row_bytes() * self.rows as u64
    }

    /// The columns x, y and z, each with the sum of `width` over those before it.
    fn axes(&self, width: fn(&Column) -> u64) -> Result<[(usize, ValueKind); 3], Error> {
        let axis = |name: &str| match self.columns.iter().position(|column| column.name == name) {
            Some(at) if self.columns[at].count == 1 => {
                Ok((self.columns[..at].iter().map(width).sum::<u64>() as usize, self.columns[at].kind))
            }
            _ => Err(Error::Header(format!("FIELDS must have `{name}`, with a COUNT of 1"))),
        };
        Ok([axis("x")?, axis("y")?, axis("z")?])
    }

    /// PCL leaves the `_` fields out of text and compressed data. Other writers keep them.
    fn drop_padding(&mut self) {
        self.columns.retain(|column| column.name != "_");
    }

    fn values(&self) -> u64 {
        self.columns.iter().map(|column| column.count).sum()
    }

    fn read_text(&mut self, file: &Headed, cloud: &mut Points) -> Result<(), Error> {
        let text = String::from_utf8_lossy(file.body);
        let mut rows = file.rows(&text).peekable();
        if rows.peek().is_some_and(|(_, row)| row.split_ascii_whitespace().count() as u64 != self.values()) {
            self.drop_padding();
        }
        let (axes, needed) = (self.axes(|column| column.count)?, self.values());
        let mut add = |row: &str| {
            let (mut point, mut found) = ([0.0; 3], 0);
            for word in row.split_ascii_whitespace() {
                if let Some(axis) = axes.iter().position(|&(at, _)| at == found) {
                    point[axis] = parse(word, "a number")?;
                }
                found += 1;
            }
            if found as u64 != needed {
                return Err(format!("the row has {found} values, but the header declares {needed}"));
            }
            cloud.add(point)
        };
        for done in 0..self.rows {
            let truncated = || Error::Data(format!("it is truncated: it has {done} of {} rows", self.rows));
            let (line, row) = rows.next().ok_or_else(truncated)?;
            add(row).map_err(|reason| Error::Line { line, reason })?;
        }
        rows.next().map_or(Ok(()), |(line, _)| Err(surplus_row(line)))
    }

    /// `data` is exactly as long as the layout, and stored either row by row or column by column.
    fn read_binary(&self, data: &[u8], by_column: bool, cloud: &mut Points) -> Result<(), Error> {
        let axes = self.axes(Column::bytes)?.map(|(offset, kind)| match by_column {
            true => (offset * self.rows, kind.byte_size(), kind),
            false => (offset, self.row_bytes() as usize, kind),
        });
        (0..self.rows).try_for_each(|row| {
            let point = axes.map(|(start, step, kind)| decode(kind, &data[start + row * step..]));
            cloud.add(point).map_err(|reason| Error::Data(format!("row {}: {reason}", row + 1)))
        })
    }

    fn unpack(&mut self, body: &[u8]) -> Result<Vec<u8>, Error> {
        if self.rows == 0 {
            return check_padding(body).map(|()| Vec::new());
        }
        let sizes =
            body.get(..8).ok_or_else(|| Error::Data("it is truncated before its two sizes".into()))?;
        let [packed, size] = [0, 4].map(|at| decode(ValueKind::U32, &sizes[at..]) as u64);
        let declared = self.bytes();
        if size != declared {
            self.drop_padding();
        }
        let refuse =
            |rule: String| Err(Error::Data(format!("its unpacked size is given as {size} bytes, {rule}")));
        if size != self.bytes() {
            return refuse(format!("but the header declares {declared}"));
        }
        if size > MAX_FILE_BYTES {
            return refuse(format!("over the limit of {MAX_FILE_BYTES}"));
        }
        if size > packed * MAX_LZF_RATIO {
            return refuse(format!("which {packed} compressed bytes cannot hold"));
        }
        // The library's LZF is private, so the block is presented as one row of plain bytes.
        let header = format!(
            "VERSION 0.7\nFIELDS block\nSIZE 1\nTYPE U\nCOUNT {size}\nWIDTH 1\nHEIGHT 1\nPOINTS 1\nDATA binary_compressed\n"
        );
        self.axes(Column::bytes)?;
        let file = [header.as_bytes(), take(body, 8 + packed)?].concat();
        let record = DynReader::from_bytes(&file).and_then(|mut reader| reader.next().transpose());
        match record.map(|record| record.and_then(|DynRecord(mut fields)| fields.pop())) {
            Ok(Some(Field::U8(unpacked))) => Ok(unpacked),
            _ => refuse("but it is not an LZF block of that size; save the cloud as `binary`".into()),
        }
    }
}

/// The little-endian value at the start of `bytes`.
fn decode(kind: ValueKind, bytes: &[u8]) -> f64 {
    fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
        std::array::from_fn(|at| bytes[at])
    }
    match kind {
        ValueKind::U8 => bytes[0].into(),
        ValueKind::U16 => u16::from_le_bytes(first(bytes)).into(),
        ValueKind::U32 => u32::from_le_bytes(first(bytes)).into(),
        ValueKind::U64 => u64::from_le_bytes(first(bytes)) as f64,
        ValueKind::I8 => bytes[0].cast_signed().into(),
        ValueKind::I16 => i16::from_le_bytes(first(bytes)).into(),
        ValueKind::I32 => i32::from_le_bytes(first(bytes)).into(),
        ValueKind::I64 => i64::from_le_bytes(first(bytes)) as f64,
        ValueKind::F32 => f32::from_le_bytes(first(bytes)).into(),
        ValueKind::F64 => f64::from_le_bytes(first(bytes)),
    }
}
