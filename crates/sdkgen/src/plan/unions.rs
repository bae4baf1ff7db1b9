//! Reduces unions to their distinct members, and shares them between the places that use them.

use std::collections::{BTreeMap, BTreeSet};

use pulumi_schema::Type;

use super::types::{Lowering, UnionName, UnionNames};
use super::{Kind, Ty};
use crate::names::{self, Module, Scope, UNLISTED};

/// `Key` holds what makes two unions one type: each member, and the tags that pick it.
pub(super) type Key<'a> = BTreeMap<Ty<'a>, BTreeSet<(&'a str, &'a str)>>;

pub(crate) struct Union<'a> {
    /// Where it is defined, which is the first place that uses it.
    pub module: &'a Module,
    pub name: String,
    /// Whether several properties have it, so that it is named after its members.
    pub is_shared: bool,
    pub members: Vec<Member<'a>>,
    /// A type that takes the items of all its list members, and one for its map members.
    pub list_item: Option<Ty<'a>>,
    pub map_item: Option<Ty<'a>>,
}

pub(crate) struct Member<'a> {
    pub variant: String,
    pub ty: Ty<'a>,
    /// The discriminator's property and value, for each tag that picks it.
    pub tags: BTreeSet<(&'a str, &'a str)>,
}

impl<'a> Lowering<'a> {
    pub(super) fn union(&mut self, union: &'a pulumi_schema::Union, name: UnionName) -> Ty<'a> {
        let mut members = Key::new();
        self.collect(union, &|| name() + "Item", &mut members);
        self.one_of(members, name)
    }

    fn collect(&mut self, union: &'a pulumi_schema::Union, inner: UnionName, into: &mut Key<'a>) {
        for member in &union.members {
            match member {
                Type::Union(nested) => self.collect(nested, inner, into),
                member => drop(into.entry(self.lower(member, inner)).or_default()),
            }
        }
        if let Some(discriminator) = &union.discriminator {
            for (tag, member) in &discriminator.mapping {
                let ty = self.lower(member, inner);
                if matches!(ty, Ty::Named(named) if named.kind == Kind::Object) {
                    into.entry(ty)
                        .or_default()
                        .insert((&discriminator.property, tag));
                }
            }
        }
    }

    fn one_of(&mut self, mut members: Key<'a>, name: UnionName) -> Ty<'a> {
        let types: Vec<&Ty> = members.keys().collect();
        match types[..] {
            [.., Ty::Value] => return Ty::Value,
            [only] if members[only].is_empty() => return only.clone(),
            // An enum is open, so it already takes and gives any value of its base type.
            [named @ Ty::Named(_), base] if self.crates.scalar(named).as_ref() == Some(base) => {
                return named.clone();
            }
            [Ty::Archive, Ty::AssetOrArchive] => return Ty::AssetOrArchive,
            _ => {}
        }
        if members.remove(&Ty::AssetOrArchive).is_some() {
            members.extend([Ty::Asset, Ty::Archive].map(|ty| (ty, BTreeSet::new())));
        }

        let known = self.known.get(&members).copied();
        let (mut lists, mut maps) = (Vec::new(), Vec::new());
        for ty in members.keys() {
            match ty {
                Ty::List(item) => lists.push(Ty::clone(item)),
                Ty::Map(item) => maps.push(Ty::clone(item)),
                _ => {}
            }
        }
        let list_item = self.any_of(lists, &|| name() + "ListItem");
        let map_item = self.any_of(maps, &|| name() + "MapItem");

        let index = known.unwrap_or(self.unions.len());
        let UnionNames { scope, given } = self.scopes.entry(self.module).or_default();
        // One name may be given to one union twice, as by a resource and its namesake type.
        let name = match given.insert((name(), index)) {
            true => scope.claim(name(), self.token),
            false => return Ty::Union(index),
        };
        self.union_names.push((name.clone(), index));
        if known.is_none() {
            self.unions.push(Union {
                module: self.module,
                name,
                is_shared: false,
                members: self.members(&members),
                list_item,
                map_item,
            });
            self.known.insert(members, index);
        }
        Ty::Union(index)
    }

    /// Names each union that several properties have after its members, given all names of unions.
    /// The compiler's messages know a type by one name, which must not be another property's.
    pub(super) fn rename_shared_unions<'n>(
        &mut self,
        names: impl Iterator<Item = &'n (String, usize)>,
    ) {
        for (name, index) in names {
            let union = &mut self.unions[*index];
            let suffix = name.strip_prefix(&union.name);
            union.is_shared |= !matches!(suffix, Some("" | "Output" | "State"));
        }
        for union in self.unions.iter_mut().filter(|union| union.is_shared) {
            let variants = Vec::from_iter(union.members.iter().map(|member| &*member.variant));
            let scope = &mut self.scopes.entry(union.module).or_default().scope;
            union.name = scope.claim(names::shared_union(&variants), &union.name);
        }
    }

    /// Returns a type that takes a value of any of these, if there are any.
    fn any_of(&mut self, types: Vec<Ty<'a>>, name: UnionName) -> Option<Ty<'a>> {
        if types.len() < 2 {
            return types.into_iter().next();
        }
        let mut members = Key::new();
        for ty in types {
            match ty {
                Ty::Union(index) => {
                    for member in &self.unions[index].members {
                        members
                            .entry(member.ty.clone())
                            .or_default()
                            .extend(&member.tags);
                    }
                }
                ty => drop(members.entry(ty).or_default()),
            }
        }
        Some(self.one_of(members, name))
    }

    fn members(&self, members: &Key<'a>) -> Vec<Member<'a>> {
        let mut scope = Scope::with([UNLISTED]);
        // Backwards, so that Rust's `String` keeps its name beside a schema's.
        let mut named: Vec<Member> = (members.iter().rev())
            .map(|(ty, tags)| {
                let origin = match ty.element() {
                    Ty::Named(named) => named.token,
                    _ => "",
                };
                Member {
                    variant: scope.claim(self.variant(ty), origin),
                    ty: ty.clone(),
                    tags: tags.clone(),
                }
            })
            .collect();
        named.reverse();
        named
    }

    fn variant(&self, ty: &Ty) -> String {
        match ty {
            Ty::Named(named) => self.crates.item(*named).name(),
            Ty::List(item) => return self.variant(item) + "List",
            Ty::Map(item) => return self.variant(item) + "Map",
            Ty::Bool => "Boolean",
            Ty::Integer => "Integer",
            Ty::Number => "Number",
            Ty::String => "String",
            Ty::Asset | Ty::AssetOrArchive => "Asset",
            Ty::Archive => "Archive",
            Ty::AnyResource => "Resource",
            Ty::Union(_) => "Union",
            Ty::Value => "Value",
        }
        .into()
    }
}
