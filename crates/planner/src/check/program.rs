//! Checking a motion against a program: it is cut where it arrives at each goal, and each part is judged in
//! the cell that the steps before it leave.

use controller::Motion;

use super::cut::{Standstill, part, standstills};
use super::goals::Place;
use super::{CheckRequest, TIME_TOLERANCE, Verdict, fault};
use crate::failure::invalid;
use crate::program::Stage;
use crate::request::is_stop;
use crate::state::moves;
use crate::{Cell, Certificate, Failure, Fault, Program, Request, Step, evidence};

impl Cell {
    /// As [`Self::check`], for a motion that stands still at each goal of a program, for at least the dwells
    /// that follow it. The cell is as the program finds it, even if the motion is judged `from` a later time.
    pub fn check_program(
        &self,
        program: &Program,
        motion: &Motion,
        from: Option<f64>,
    ) -> Result<Verdict, Failure> {
        let _span = tracing::info_span!("check").entered();
        let (stage, mut notes) = (Stage::first(self, program)?, Vec::new());
        let duration = Some(self.curve(motion, from, &mut notes)?.end());
        evidence::note(|evidence| {
            let scales = program.steps.iter().filter_map(|step| match step {
                Step::Move(request) => Some(request.speed_scale.unwrap_or(1.0)),
                _ => None,
            });
            evidence
                .checked
                .iter_mut()
                .for_each(|checked| checked.speed_scale = scales.clone().reduce(f64::max))
        });
        let rests = standstills(motion)?;
        let (cut, ready) = (rests[0].from, rests[0].from);
        let mut replay = Replay {
            program,
            motion,
            from,
            rests: &rests,
            stage,
            cut,
            ready,
            certificate: None,
            faults: Vec::new(),
        };
        replay.run(&mut notes)?;
        let Replay { certificate, faults, .. } = replay;
        let outcome = if faults.is_empty() { Ok(certificate.unwrap_or_default()) } else { Err(faults) };
        Ok(Verdict { outcome, goal_index: None, duration, notes })
    }
}

struct Replay<'a> {
    program: &'a Program,
    motion: &'a Motion,
    from: Option<f64>,
    /// The one that the robot is in, and those to come.
    rests: &'a [Standstill],
    stage: Stage,
    /// Where the next part begins.
    cut: f64,
    /// The earliest that the steps so far can be done.
    ready: f64,
    certificate: Option<Certificate>,
    faults: Vec<Fault>,
}

impl Replay<'_> {
    fn run(&mut self, notes: &mut Vec<String>) -> Result<(), Failure> {
        let steps = &self.program.steps;
        let last_move = steps.iter().rposition(|step| matches!(step, Step::Move(_)));
        if last_move.is_none() {
            let stay = Request::new(self.stage.joints.clone(), self.stage.joints.clone());
            self.judge(&stay, self.rests[self.rests.len() - 1].until, "", notes)?;
            if self.rests.len() > 1 {
                self.faults.push(fault(
                    "rest",
                    self.rests[0].until,
                    "no step has a goal, yet the robot moves".into(),
                ));
            }
        }
        for (index, step) in steps.iter().enumerate() {
            let name = format!("steps[{index}] ({}): ", step.key());
            let is_followed = match step {
                Step::Move(request) => self.go(index, request, last_move == Some(index), &name, notes),
                _ => self.stand(step, &name).inspect(|()| self.note_cell()).map(|()| true),
            };
            if !is_followed.map_err(|failure| step.blame(index, failure))? {
                break;
            }
        }
        Ok(())
    }

    /// Notes that the motion goes on in the cell that the steps so far have left.
    fn note_cell(&self) {
        evidence::note(|evidence| {
            evidence.checked.iter_mut().for_each(|checked| checked.change_cell(self.ready, &self.stage.cell))
        });
    }

    /// A step that is not a move happens at some time in the standstill, so it is judged unless that is over.
    fn stand(&mut self, step: &Step, name: &str) -> Result<(), Failure> {
        let Standstill { from: arrival, until, .. } = self.rests[0];
        if let Step::Dwell(seconds) = step {
            self.ready += seconds;
        }
        if self.from.is_some_and(|from| from > until && self.rests.len() > 1) {
            return self.stage.apply(step);
        }
        if matches!(step, Step::Dwell(_)) && self.ready > until + TIME_TOLERANCE {
            let reason = format!(
                "{name}the robot must stand still until {:.6} s, but does only until {until:.6} s",
                self.ready
            );
            self.faults.push(Fault { excess: Some(self.ready - until), ..fault("dwell", until, reason) });
            self.ready = until;
        }
        match self.stage.stand_through(step) {
            Ok(standing) => {
                let mut proven = standing.certificate().clone();
                proven.allowed_contacts.iter_mut().for_each(|contact| contact.during = [arrival, until]);
                self.certificate = Some(Certificate::after(self.certificate.take(), proven, 0.0));
            }
            Err(Failure::NoSolution(reason)) => {
                self.faults.push(fault("step", arrival, format!("{name}{reason}")))
            }
            Err(failure) => return Err(failure),
        }
        Ok(())
    }

    /// Judges one move. It returns whether the motion can be followed beyond it.
    fn go(
        &mut self,
        index: usize,
        given: &Request,
        is_last: bool,
        name: &str,
        notes: &mut Vec<String>,
    ) -> Result<bool, Failure> {
        if is_stop(&given.goals) || given.goals.is_empty() {
            return Err(invalid("a step's goal must be a place"));
        }
        let mut request = self.stage.request(given);
        if index == 0 {
            request.start_velocity.clone_from(&self.program.start_velocity);
            request.start_acceleration.clone_from(&self.program.start_acceleration);
        }
        // The part that is judged begins with the standstill, so its duration is checked here.
        let duration = request.duration.take();
        let Some((rest, goal)) = self.arrival(index, &request, duration, is_last)? else {
            let reason = format!("{name}after {:.3} s, the robot never stands still at the goal", self.cut);
            self.faults.push(fault("goal", self.cut, reason));
            return Ok(false);
        };
        let (departure, arrival) = (self.rests[0].until, &self.rests[rest]);
        let end = if is_last { arrival.until } else { arrival.from.max(self.cut) };
        let is_judged = is_last || self.from.is_none_or(|from| from <= end);
        let goal = if is_judged { self.judge(&request, end, name, notes)?.unwrap_or(goal) } else { goal };
        if let Some(seconds) = duration.filter(|_| is_judged) {
            let (least, most) = ((arrival.from - departure).max(0.0), arrival.until - self.ready);
            if !(least - TIME_TOLERANCE..=most + TIME_TOLERANCE).contains(&seconds) {
                let taken = if seconds < least { least } else { most };
                self.faults.push(super::wrong_duration(name, arrival.from, taken, seconds));
            }
        }
        self.stage.arrive(&given.goals[goal], &arrival.joints);
        self.ready = (self.ready + duration.unwrap_or(0.0)).clamp(arrival.from, arrival.until);
        (self.cut, self.rests) = (end, &self.rests[rest..]);
        Ok(true)
    }

    /// The standstill that ends a move, and the goal there. It is the first at a goal that is long enough
    /// for the dwells that follow, or else the first at a goal. The last move takes all the rest.
    fn arrival(
        &self,
        index: usize,
        request: &Request,
        duration: Option<f64>,
        is_last: bool,
    ) -> Result<Option<(usize, usize)>, Failure> {
        let robot = &self.stage.cell.robot;
        let mut places = Place::of(robot, &request.goals, &mut Vec::new())?;
        let later = self.program.steps[index + 1..].iter().take_while(|step| !matches!(step, Step::Move(_)));
        let dwell: f64 = later.map(|step| if let Step::Dwell(seconds) = step { *seconds } else { 0.0 }).sum();
        if is_last {
            let last = self.rests.len() - 1;
            let goal = places.iter_mut().position(|place| place.meets(robot, &self.rests[last].joints));
            return Ok(Some((last, goal.unwrap_or(0))));
        }
        let is_moving = moves(&request.start_velocity) || moves(&request.start_acceleration);
        let mut first = None;
        for (rest, standstill) in self.rests.iter().enumerate() {
            let can_stay =
                |goal: usize| !is_moving && request.retreat.or(request.goals[goal].approach).is_none();
            let Some(goal) = (0..places.len())
                .find(|&goal| (rest > 0 || can_stay(goal)) && places[goal].meets(robot, &standstill.joints))
            else {
                continue;
            };
            let done = standstill.from.max(self.ready + duration.unwrap_or(0.0));
            if done + dwell <= standstill.until + TIME_TOLERANCE {
                return Ok(Some((rest, goal)));
            }
            first = first.or(Some((rest, goal)));
        }
        Ok(first)
    }

    /// Judges the motion from the last cut until `end`. If it is certified, this gives the goal that it reaches.
    fn judge(
        &mut self,
        request: &Request,
        end: f64,
        name: &str,
        notes: &mut Vec<String>,
    ) -> Result<Option<usize>, Failure> {
        let mut curve = part(self.motion, [self.cut, end])?;
        let from = self.from.filter(|&from| from >= self.cut);
        from.inspect(|&from| curve.skip_to(from));
        match self.stage.cell.judge(&CheckRequest { from, ..request.clone().into() }, &curve, notes)? {
            Ok((certificate, goal)) => {
                self.certificate = Some(Certificate::after(self.certificate.take(), certificate, 0.0));
                return Ok(goal);
            }
            Err(faults) => {
                let named = |fault: Fault| Fault { reason: format!("{name}{}", fault.reason), ..fault };
                self.faults.extend(faults.into_iter().map(named));
            }
        }
        Ok(None)
    }
}
