//! The syntax tree of a pattern. Flags are already applied, and `\b` is spelled with look-arounds.

use regex_syntax::hir::{self, ClassUnicode, Hir};

use super::classes;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Expr {
    /// One character of a set.
    Class(ClassUnicode),
    Start,
    End,
    Sequence(Vec<Expr>),
    Either(Vec<Expr>),
    Repeat {
        inner: Box<Expr>,
        least: usize,
        most: Option<usize>,
        is_lazy: bool,
    },
    Look {
        inner: Box<Expr>,
        is_behind: bool,
        is_negated: bool,
    },
    /// A capturing group. Groups count from 0, in the order in which they open.
    Group(usize, Box<Expr>),
    BackReference(usize),
}

impl Expr {
    pub(super) fn repeated(self, least: usize, most: Option<usize>) -> Self {
        Self::Repeat { inner: self.into(), least, most, is_lazy: false }
    }

    pub(super) fn look(self, is_behind: bool, is_negated: bool) -> Self {
        Self::Look { inner: self.into(), is_behind, is_negated }
    }

    fn children(&self) -> &[Self] {
        match self {
            Self::Sequence(parts) | Self::Either(parts) => parts,
            Self::Repeat { inner, .. } | Self::Look { inner, .. } | Self::Group(_, inner) => {
                std::slice::from_ref(inner)
            }
            _ => &[],
        }
    }

    pub(super) fn children_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Sequence(parts) | Self::Either(parts) => parts,
            Self::Repeat { inner, .. } | Self::Look { inner, .. } | Self::Group(_, inner) => {
                std::slice::from_mut(inner)
            }
            _ => &mut [],
        }
    }

    /// Calls `visit` on this expression and each one inside it, outermost first.
    pub(super) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.children().iter().for_each(|child| child.walk(visit));
    }

    pub(super) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    pub(super) fn has_back_reference(&self) -> bool {
        self.any(&|expr| matches!(expr, Self::BackReference(_)))
    }

    /// About how many steps its program has, with counted repeats written out.
    pub(super) fn size(&self) -> usize {
        let inside = self.children().iter().map(Self::size).fold(1, usize::saturating_add);
        match self {
            Self::Repeat { least, most, .. } => {
                inside.saturating_mul(most.unwrap_or(least.saturating_add(1)).max(1))
            }
            _ => inside,
        }
    }

    /// An expression with no back-reference that matches at least what this one does. Each back-reference becomes any
    /// run of its group's characters.
    pub(super) fn widened(&self) -> Self {
        fn widen(expr: &mut Expr, groups: &[ClassUnicode], is_negated: bool) {
            match expr {
                Expr::BackReference(_) if is_negated => *expr = Expr::Class(ClassUnicode::empty()),
                Expr::BackReference(group) => *expr = Expr::Class(groups[*group].clone()).repeated(0, None),
                Expr::Look { inner, is_negated: flips, .. } => widen(inner, groups, is_negated != *flips),
                _ => expr.children_mut().iter_mut().for_each(|child| widen(child, groups, is_negated)),
            }
        }
        let (mut wider, mut groups) = (self.clone(), Vec::new());
        if self.has_back_reference() {
            self.walk(&mut |expr| groups.extend(matches!(expr, Self::Group(..)).then(|| expr.characters())));
            widen(&mut wider, &groups, false);
        }
        wider
    }

    fn characters(&self) -> ClassUnicode {
        let mut all = ClassUnicode::empty();
        self.walk(&mut |expr| match expr {
            Self::Class(class) => all.union(class),
            Self::BackReference(_) => all = classes::any(),
            _ => {}
        });
        all
    }

    /// An expression with smaller counts that means the same on a text of up to `length` characters.
    pub(super) fn for_length(mut self, length: usize) -> Self {
        fn shrink(expr: &mut Expr, length: usize) {
            if let Expr::Repeat { least, most, .. } = expr {
                (*least, *most) = ((*least).min(length + 1), most.filter(|most| *most <= length));
            }
            expr.children_mut().iter_mut().for_each(|child| shrink(child, length));
        }
        shrink(&mut self, length);
        self
    }

    /// The same for Rust's engine, which has neither look-arounds nor back-references.
    pub(super) fn hir(&self) -> Option<Hir> {
        let children = || self.children().iter().map(Self::hir).collect::<Option<Vec<_>>>();
        Some(match self {
            Self::Class(class) => Hir::class(hir::Class::Unicode(class.clone())),
            Self::Start => Hir::look(hir::Look::Start),
            Self::End => Hir::look(hir::Look::End),
            Self::Sequence(_) | Self::Group(..) => Hir::concat(children()?),
            Self::Either(_) => Hir::alternation(children()?),
            Self::Repeat { inner, least, most, .. } => Hir::repetition(hir::Repetition {
                min: u32::try_from(*least).ok()?,
                max: most.map(u32::try_from).transpose().ok()?,
                greedy: true,
                sub: inner.hir()?.into(),
            }),
            Self::Look { .. } | Self::BackReference(_) => return None,
        })
    }
}
