//! Control flow that an operation needs: one way for each form of a reference, and loops.

use super::lowering::Lowering;
use super::shapes::{Form, FormData, NULL, Parts, Shape};
use super::{Flow, Stop};
use crate::ir::*;
use crate::protocol::Cause;
use indexmap::IndexMap;
use std::hash::Hash;

impl Lowering<'_, '_, '_> {
    /// Ends the block in a branch or a switch. Gives each edge that can be taken, with its block.
    pub fn choose(&mut self, exit: Exit, value: Value) -> Vec<(usize, Block)> {
        if let Some(number) = self.out.bits(value) {
            return vec![(End::choice(&exit, number), self.block)];
        }
        let edges = if let Exit::Switch(keys) = &exit { keys.len() + 1 } else { 2 };
        self.end(exit, vec![value], edges).into_iter().enumerate().collect()
    }

    /// Takes the way whose keys hold the value. The last way needs none.
    pub fn select(
        &mut self,
        value: Value,
        ways: &[Vec<i32>],
        mut each: impl FnMut(&mut Self, usize) -> Flow<Parts>,
    ) -> Flow<Parts> {
        let Some((_, keyed)) = ways.split_last() else { return Err(Stop::Ended) };
        let mut owners: Vec<_> =
            keyed.iter().zip(0..).flat_map(|(keys, way)| vec![way; keys.len()]).collect();
        owners.push(keyed.len());
        let taken = match *keyed.concat() {
            [] => vec![(0, self.block)],
            [key] => {
                let key = self.int(key.into());
                let is_it = self.compare(Relation::Equal, value, key);
                self.choose(Exit::Branch, is_it)
            }
            ref keys => self.choose(Exit::Switch(keys.into()), value),
        };
        let mut ends = Vec::new();
        for edges in taken.chunk_by(|a, b| owners[a.0] == owners[b.0]) {
            self.block = edges[0].1;
            if edges.len() > 1 {
                self.block = self.out.block();
                edges.iter().for_each(|it| {
                    self.out.blocks[it.1].end = End::jump(self.block, Vec::new(), self.at)
                });
            }
            match each(self, owners[edges[0].0]) {
                Ok(result) => ends.push((self.block, result)),
                Err(Stop::Ended) => {}
                refused => return refused,
            }
        }
        self.merge(ends)
    }

    /// Has several ways meet, each with its result.
    pub fn merge(&mut self, mut ends: Vec<(Block, Parts)>) -> Flow<Parts> {
        if ends.len() < 2 {
            let (block, result) = ends.pop().ok_or(Stop::Ended)?;
            self.block = block;
            return Ok(result);
        }
        let shape = Shape::join(ends.iter().map(|it| &it.1.shape));
        self.block = self.out.block();
        for (from, result) in &ends {
            if !matches!((&result.shape, &shape), (Shape::Forms(_), Shape::Forms(_)))
                && result.shape != shape
            {
                return super::confused();
            }
            let args = self.reshape(result, &shape).values;
            self.out.blocks[*from].end = End::jump(self.block, args, self.at);
        }
        Ok(self.params(self.block, &shape))
    }

    /// The same reference in another shape, which has the form that it is known to be in.
    pub fn reshape(&mut self, parts: &Parts, shape: &Shape) -> Parts {
        if parts.shape == *shape {
            return parts.clone();
        }
        let mut values: Vec<_> =
            (shape.forms().len() > 1).then(|| self.tag(parts)).into_iter().collect();
        let (forms, had) = (&self.s.facts.forms, parts.shape.forms());
        let mut starts = vec![usize::from(had.len() > 1)];
        had.iter()
            .for_each(|&form| starts.push(starts[starts.len() - 1] + forms.own_types(form).len()));
        for &form in shape.forms() {
            match had.binary_search(&form) {
                Ok(index) => values.extend(&parts.values[starts[index]..starts[index + 1]]),
                Err(_) => {
                    values.extend(forms.own_types(form).iter().map(|&ty| self.out.constant(ty, 0)))
                }
            }
        }
        self.s.facts.work += values.len() / 8;
        Parts { shape: shape.clone(), values }
    }

    pub fn tag(&mut self, parts: &Parts) -> Value {
        if let &[form] = parts.shape.forms() { self.int(form as i64) } else { parts.values[0] }
    }

    /// Takes one way for all the forms that have the same key.
    pub fn split<K: Hash + Eq + Clone>(
        &mut self,
        object: &Parts,
        mut key: impl FnMut(&mut Self, Form) -> Flow<K>,
        mut each: impl FnMut(&mut Self, K, Parts) -> Flow<Parts>,
    ) -> Flow<Parts> {
        let Shape::Forms(forms) = &object.shape else { return super::confused() };
        let mut groups: IndexMap<K, Vec<Form>> = IndexMap::new();
        for &form in forms.iter() {
            groups.entry(key(self, form)?).or_default().push(form);
        }
        let ways: Vec<_> =
            groups.values().map(|it| it.iter().map(|&form| form as i32).collect()).collect();
        let tag = self.tag(object);
        self.select(tag, &ways, |this, way| {
            let (key, forms) = groups.get_index(way).expect("each way has a group");
            let narrowed = this.reshape(object, &Shape::Forms(forms.as_slice().into()));
            each(this, key.clone(), narrowed)
        })
    }

    /// Takes one way for each form. For null the item fails, as it cannot do the `deed`.
    pub fn each_form(
        &mut self,
        object: &Parts,
        deed: &str,
        mut each: impl FnMut(&mut Self, FormData, Parts) -> Flow<Parts>,
    ) -> Flow<Parts> {
        self.split(
            object,
            |_, form| Ok(form),
            |this, form, parts| match form {
                NULL => {
                    this.fail(Cause::Null, format!("Cannot {deed} because the reference is null"))
                }
                _ => each(this, this.form(form), parts),
            },
        )
    }

    pub fn either(
        &mut self,
        condition: Value,
        mut each: impl FnMut(&mut Self, bool) -> Flow<Parts>,
    ) -> Flow<Parts> {
        self.select(condition, &[vec![0], Vec::new()], |this, way| each(this, way == 1))
    }

    /// Runs the body for each number from zero to before the count.
    pub fn repeat(
        &mut self,
        count: Value,
        body: impl FnOnce(&mut Self, Value) -> Flow<Parts>,
    ) -> Flow<()> {
        let (header, zero, one) = (self.out.block(), self.int(0), self.int(1));
        self.out.blocks[self.block].end = End::jump(header, vec![zero], self.at);
        self.block = header;
        let index = self.out.param(header, Type::Int);
        let goes_on = self.compare(Relation::Less, index, count);
        let ways = self.end(Exit::Branch, vec![goes_on], 2);
        self.block = ways[0];
        match body(self, index) {
            Ok(_) => {
                let next = self.arithmetic(Arithmetic::Add, index, one);
                self.out.blocks[self.block].end = End::jump(header, vec![next], self.at);
            }
            Err(Stop::Ended) => {}
            Err(refused) => return Err(refused),
        }
        self.block = ways[1];
        Ok(())
    }
}
