//! The main thread's phases as a tree. Phases of one name in one parent are added up.

use hashbrown::HashMap;
use serde::Serialize;

use crate::analysis::efficiency::{Efficiency, ThreadTime};
use crate::analysis::model::{Slice, Text, Trace};

#[derive(Debug, Default, Serialize)]
pub struct Phase {
    pub name: String,
    pub depth: usize,
    pub count: u64,
    pub wall_us: u64,
    /// Not in any phase inside it.
    pub self_us: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_us: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub efficiency: Option<Efficiency>,
}

#[derive(Default)]
struct Node {
    phase: Phase,
    thread_time: ThreadTime,
    children: Vec<usize>,
}

/// Each phase comes after its parent, and after the siblings that started before it.
pub fn tree(trace: &Trace) -> Vec<Phase> {
    let slices = trace.main_slices();
    // Other programs do not tell phases from tasks.
    let marks_phases = slices.iter().any(|slice| slice.category.is_phase());
    let is_phase = |slice: &&Slice| !marks_phases || slice.category.is_phase() || slice.depth == 0;

    let mut nodes = vec![Node::default()];
    let mut node_of: HashMap<(usize, Text), usize> = HashMap::new();
    let mut open: Vec<(usize, &Slice)> = Vec::new();
    let mut is_open = vec![false; trace.strings.iter().len()];
    for slice in slices.iter().filter(is_phase) {
        while let Some((_, closed)) = open.pop_if(|(_, outer)| outer.depth >= slice.depth || outer.end() <= slice.start)
        {
            is_open[closed.name.index()] = false;
        }
        // A recursive scope counts once.
        if std::mem::replace(&mut is_open[slice.name.index()], true) {
            continue;
        }
        let parent = open.last().map_or(0, |&(node, _)| node);
        let index = *node_of.entry((parent, slice.name)).or_insert(nodes.len());
        if index == nodes.len() {
            let phase = Phase { name: trace.strings[slice.name].into(), depth: open.len(), ..Phase::default() };
            nodes.push(Node { phase, ..Node::default() });
            nodes[parent].children.push(index);
        }
        nodes[index].add(trace, slice);
        nodes[parent].phase.self_us = nodes[parent].phase.self_us.saturating_sub(slice.duration);
        open.push((index, slice));
    }

    let mut phases = Vec::new();
    let mut pending: Vec<usize> = nodes[0].children.iter().rev().copied().collect();
    while let Some(index) = pending.pop() {
        let node = std::mem::take(&mut nodes[index]);
        pending.extend(node.children.iter().rev());
        phases.push(Phase { efficiency: node.thread_time.efficiency(None), ..node.phase });
    }
    phases
}

impl Node {
    fn add(&mut self, trace: &Trace, slice: &Slice) {
        let phase = &mut self.phase;
        phase.count += 1;
        phase.wall_us += slice.duration;
        phase.self_us += slice.duration;
        if slice.args == Text::NONE {
            return;
        }
        let facts = trace.facts(slice);
        if let Some(cpu_us) = facts.cpu_us.or(facts.children_cpu_us) {
            phase.cpu_us = Some(phase.cpu_us.unwrap_or(0).saturating_add(cpu_us));
        }
        self.thread_time = self.thread_time.plus(facts.thread_us.unwrap_or_default());
    }
}
