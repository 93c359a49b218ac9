//! Bad input, made from good.

use std::path::Path;

use serde_json::{Value, json};
use tasks::Format;

use super::robot::tables;
use super::{Case, write};
use crate::dice::Dice;
use crate::json::Finding;
use crate::model::read_file;

const NUMBERS: [f64; 14] =
    [0.0, -0.0, -1.0, 1e-320, 1e-300, 1e-30, 1e-12, 1e-6, 1e3, 1e6, 1e12, 1e30, 1e300, -1e300];
/// Stands for a number that JSON cannot spell.
const NOT_FINITE: f64 = 123_456.654_321;

/// The JSON pointer of everything within `value`.
fn pointers(value: &Value, pointer: &str, all: &mut Vec<String>) {
    let children: Vec<(String, _)> = match value {
        // The ends of a long list stand for it.
        Value::Array(items) => {
            let ends = items.iter().enumerate().filter(|(index, _)| *index < 3 || index + 1 == items.len());
            ends.map(|(index, item)| (index.to_string(), item)).collect()
        }
        Value::Object(table) => table.iter().map(|(key, item)| (key.replace('/', "~1"), item)).collect(),
        _ => Vec::new(),
    };
    for (key, child) in children {
        all.push(format!("{pointer}/{key}"));
        pointers(child, &format!("{pointer}/{key}"), all);
    }
}

/// Some value of a kind. Top-level keys are chosen evenly, so that long lists do not crowd out the rest.
fn choose<'a>(dice: &mut Dice, root: &'a mut Value, is_wanted: fn(&Value) -> bool) -> Option<&'a mut Value> {
    let mut all = Vec::new();
    pointers(root, "", &mut all);
    // The timeout stays, since absurd numbers can make the work very long. The other two matter little.
    all.retain(|pointer| {
        root.pointer(pointer).is_some_and(is_wanted) && !["/timeout", "/name", "/seed"].contains(&&**pointer)
    });
    let groups: Vec<_> = all.chunk_by(|a, b| a.split('/').nth(1) == b.split('/').nth(1)).collect();
    let group = (!groups.is_empty()).then(|| *dice.pick(&groups))?;
    root.pointer_mut(dice.pick(group).as_str())
}

/// Changes one thing. It says whether that cannot be valid.
fn change(dice: &mut Dice, root: &mut Value) -> Option<bool> {
    match dice.count(0, 11) {
        0..4 => *choose(dice, root, Value::is_number)? = json!(dice.pick(&NUMBERS)),
        4 => {
            let number = choose(dice, root, Value::is_f64)?;
            *number = json!(number.as_f64()? * dice.pick(&[-1.0, 1e-3, 1e3, 57.3, 1.0 + 1e-9]));
        }
        5 => {
            let others = [
                json!("text"),
                json!(""),
                json!(true),
                json!(-3),
                json!(u64::MAX),
                json!([]),
                json!({}),
                json!([[]]),
            ];
            *choose(dice, root, |_| true)? = dice.pick(&others).clone();
        }
        6 | 7 => {
            let list = choose(dice, root, Value::is_array)?.as_array_mut()?;
            let (first, last) = (list.first()?.clone(), list.len() - 1);
            match dice.count(0, 4) {
                0 => list.clear(),
                1 => list.truncate(last),
                2 => list.insert(0, first),
                3 => list.reverse(),
                _ => list.fill(if first.is_number() { json!(dice.pick(&NUMBERS)) } else { first }),
            }
        }
        8 | 9 => {
            let table = if dice.chance(0.3) { root } else { choose(dice, root, Value::is_object)? }
                .as_object_mut()?;
            let keys: Vec<_> = table.keys().filter(|key| *key != "timeout").cloned().collect();
            table.remove((!keys.is_empty()).then(|| dice.pick(&keys))?);
        }
        10 => {
            choose(dice, root, Value::is_object)?["unheard_of"] = json!([1.0]);
            return Some(true);
        }
        _ => {
            *choose(dice, root, Value::is_number)? = json!(NOT_FINITE);
            return Some(true);
        }
    }
    Some(false)
}

/// A line of a URDF with a small ball for each solid, since balls take no time to prepare.
fn lighten(line: &str) -> String {
    let ball = |part: &str| {
        part.split_once("</geometry>").map_or(part.into(), |(_, rest)| {
            format!(r#"<geometry><sphere radius="0.0002"/></geometry>{rest}"#)
        })
    };
    line.split("<geometry>").map(ball).collect()
}

/// Spoils a line, or one attribute.
fn break_urdf(dice: &mut Dice, text: &str) -> String {
    let (mut lines, index): (Vec<_>, _) =
        (text.lines().map(lighten).collect(), dice.count(1, text.lines().count() - 2));
    lines[index] = text.lines().nth(index).unwrap_or_default().into();
    match dice.count(0, 9) {
        0 => drop(lines.remove(index)),
        1 => lines.insert(index, lines[index].clone()),
        2 => lines.truncate(index),
        _ => {
            let mut parts: Vec<_> = lines[index].split('"').map(String::from).collect();
            let value = 2 * dice.count(0, parts.len() / 2 - 1) + 1;
            let word = match dice.count(0, 3) {
                0 => dice
                    .pick(&["", "nan", "inf", "1,5", "base", "tool", "a0", "floating", "fixed"])
                    .to_string(),
                _ => format!("{:e}", dice.pick(&NUMBERS)),
            };
            let (mut words, is_whole): (Vec<_>, _) = (parts[value].split(' ').collect(), dice.chance(0.3));
            let place = dice.count(0, words.len() - 1);
            (if is_whole { &mut words[..] } else { &mut words[place..=place] }).fill(&word);
            parts[value] = words.join(" ");
            lines[index] = parts.join("\"");
        }
    }
    lines.join("\n")
}

impl Case {
    /// Spoils the task, its motion or its URDF.
    pub(super) fn mutate(&mut self, dice: &mut Dice, folder: &Path) -> Finding {
        self.is_mutated = true;
        if let Some(file) = self.task["robot"]["urdf"].as_str().filter(|_| dice.chance(0.1)) {
            let (text, name) =
                (break_urdf(dice, &read_file(&folder.join(file))?), format!("{}.urdf", self.seed));
            write(folder, &name, &text)?;
            self.task["robot"]["urdf"] = name.into();
        } else if let Some(motion) = self.motion.as_mut().filter(|_| dice.chance(0.4)) {
            change(dice, motion);
        } else {
            let mut robots =
                self.task.as_object_mut().and_then(|task| task.remove("robot")).unwrap_or_default();
            // Each other robot must be prepared, and a built-in one cannot be made light.
            if dice.chance(if robots["model"].is_null() { 0.25 } else { 0.005 }) {
                for (index, robot) in tables(&mut robots).iter_mut().enumerate() {
                    let Some(file) = robot["urdf"].as_str() else { continue };
                    let (text, name) = (read_file(&folder.join(file))?, format!("light{index}.urdf"));
                    write(folder, &name, &text.lines().map(lighten).collect::<String>())?;
                    robot["urdf"] = name.into();
                }
                self.must_be_refused = change(dice, &mut robots).unwrap_or(false);
            } else {
                self.must_be_refused = change(dice, &mut self.task).unwrap_or(false);
            }
            self.task["robot"] = robots;
        }
        Ok(())
    }

    /// Spells the task in one of the formats. A bad one may be cut short.
    pub(super) fn spell(&mut self, dice: &mut Dice) {
        let (json, stand_in) = (self.task.to_string(), NOT_FINITE.to_string());
        let not_finite = *dice.pick(&["nan", "inf"]);
        let other_formats = if json.contains(&stand_in) { 1.0 } else { 0.04 };
        (self.format, self.text) = match dice.chance(other_formats).then(|| toml::to_string(&self.task)) {
            Some(Ok(toml)) if dice.chance(0.5) => (Format::Toml, toml.replace(&stand_in, not_finite)),
            Some(_) => (Format::Yaml, json.replace(&stand_in, &format!(".{not_finite}"))),
            None => (Format::Json, json),
        };
        if self.is_mutated && self.format == Format::Json && dice.chance(0.02) {
            self.text.truncate(dice.count(0, self.text.len() - 1));
            self.must_be_refused = true;
        }
    }
}
