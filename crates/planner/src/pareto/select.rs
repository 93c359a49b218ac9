//! Which timings are worth a place in the front.

use nsga2::{Error, non_dominated, thin};

/// Two objectives, and the share of the places that go to the best trade-offs between just those two.
/// They answer the common questions, such as which is smoothest within some time. Crowding alone would
/// spend most places between them, on members that give up much jerk for a trace of energy.
const EDGES: [([usize; 2], f64); 3] = [([0, 2], 0.4), ([1, 2], 0.4), ([0, 1], 0.1)];

/// The indices of at most `most` undominated rows of time, energy and jerk.
pub(super) fn select(rows: &[[f64; 3]], most: usize) -> Result<Vec<usize>, Error> {
    let front = non_dominated(rows.as_flattened(), 3)?;
    let least = |axis: usize| front.iter().copied().min_by(|&a, &b| rows[a][axis].total_cmp(&rows[b][axis]));
    let mut kept: Vec<_> = [0, 2, 1].into_iter().filter_map(least).collect();
    let columns = |among: &[usize], axes: &[usize]| -> Vec<f64> {
        among.iter().flat_map(|&row| axes.iter().map(move |&axis| rows[row][axis])).collect()
    };
    let spread = |among: &[usize], axes: &[usize], count: usize| {
        thin(&columns(among, axes), axes.len(), count)
            .map(|picks| picks.into_iter().map(|pick| among[pick]).collect::<Vec<_>>())
    };
    for (axes, share) in EDGES {
        let edge: Vec<_> =
            non_dominated(&columns(&front, &axes), 2)?.into_iter().map(|pick| front[pick]).collect();
        kept.extend(spread(&edge, &axes, (share * most as f64) as usize)?);
    }
    let mut is_kept = vec![false; rows.len()];
    kept.retain(|&row| !std::mem::replace(&mut is_kept[row], true));
    kept.truncate(most);
    let rest: Vec<_> = front.iter().copied().filter(|&row| !is_kept[row]).collect();
    kept.extend(spread(&rest, &[0, 1, 2], most - kept.len())?);
    Ok(kept)
}
