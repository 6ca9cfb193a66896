//! Merging the parts of an intersection into one shape, through the references among them.

use foldhash::HashSet;

use super::combine::MOST_PARTS_IN_A_ROW;
use super::{Contract, Shape};

/// The limit on variants when merging parts, since each union among them multiplies the variants.
const MOST_MERGED_VARIANTS: usize = 1024;
/// The limit on merge steps, since parts that share parts double the work at each level.
const MOST_MERGES: usize = 4 * MOST_MERGED_VARIANTS;
/// The limit on copied shapes, since each variant gets a copy of the members outside its union.
const MOST_MERGED_SHAPES: usize = 1 << 16;

impl Contract {
    /// An equivalent shape with the parts of an `All` merged: references are resolved, objects are combined, and
    /// members outside a union move into each variant. Parts that cannot be merged stay in an `All`, after the merged
    /// part. Any other shape is returned unchanged.
    pub fn merged(&self, shape: &Shape) -> Shape {
        self.merged_within(shape, &mut { MOST_MERGES })
    }

    /// An equivalent shape with the objects among the parts of an `All` combined, however many there are.
    pub fn with_objects_merged(&self, shape: &Shape) -> Shape {
        let (mut objects, mut others) = (Vec::new(), Vec::new());
        let (mut pending, mut seen) = (vec![shape], HashSet::default());
        while let Some(part) = pending.pop() {
            match self.resolve(part) {
                resolved if !seen.insert(std::ptr::from_ref(resolved)) => {}
                Shape::All(parts) => pending.extend(parts.iter().rev()),
                object @ Shape::Object(_) => objects.push(object.clone()),
                _ => others.push(part.clone()),
            }
        }
        Shape::all_of(objects).and(Shape::all_of(others))
    }

    /// Like [`merged`](Self::merged), with a budget that several calls can share.
    pub(crate) fn merged_within(&self, shape: &Shape, merges_left: &mut usize) -> Shape {
        let Shape::All(parts) = shape else { return shape.clone() };
        let (mut foldable, mut left) = (Vec::new(), Vec::new());
        for part in parts {
            if *merges_left == 0 {
                left.push(part.clone());
                continue;
            }
            *merges_left -= 1;
            for part in self.merged_within(self.resolve(part), merges_left).into_parts() {
                match part {
                    Shape::Not(_) | Shape::Opaque(_) | Shape::Ref(_) => left.push(part),
                    _ => foldable.push(part),
                }
            }
        }
        let folded = self.fold_all(foldable, &mut left, merges_left);
        if left.is_empty() {
            folded
        } else {
            Shape::All(folded.into_parts().into_iter().chain(left).collect())
        }
    }

    /// The parts as one shape. Those that would make it too large go to `left`.
    fn fold_all(&self, mut parts: Vec<Shape>, left: &mut Vec<Shape>, merges_left: &mut usize) -> Shape {
        if parts.len() > MOST_PARTS_IN_A_ROW {
            let later = parts.split_off(parts.len() / 2);
            parts = [parts, later].map(|half| self.fold_all(half, left, merges_left)).into();
        }
        let mut folded = Shape::Any;
        for part in parts {
            if folded != Shape::Any && (*merges_left == 0 || is_too_large_merged(&folded, &part)) {
                left.push(part);
            } else {
                folded = self.fold(folded, part, merges_left);
            }
        }
        folded
    }

    fn fold(&self, a: Shape, b: Shape, merges_left: &mut usize) -> Shape {
        let mut merged = |a: Shape, b: Shape| self.merged_within(&Shape::All(vec![a, b]), merges_left);
        match (a, b) {
            (Shape::Any, shape) | (shape, Shape::Any) => shape,
            (Shape::Union(union), b) => union.each_and(|variant| merged(variant, b.clone())),
            (a, Shape::Union(union)) => union.each_and(|variant| merged(a.clone(), variant)),
            (a, b) => a.and(b),
        }
    }
}

fn is_too_large_merged(a: &Shape, b: &Shape) -> bool {
    let (in_a, in_b) = (variant_count(a), variant_count(b));
    let copied =
        |shape: &Shape, variants: usize| if variants > 1 { (variants - 1) * shape.size() } else { 0 };
    in_a * in_b > MOST_MERGED_VARIANTS || copied(a, in_b) + copied(b, in_a) > MOST_MERGED_SHAPES
}

fn variant_count(shape: &Shape) -> usize {
    match shape {
        Shape::Union(union) => union.variants.iter().map(|variant| variant_count(&variant.shape)).sum(),
        _ => 1,
    }
}
