//! Carrying out a table's row (ALL-04).

use domesday_schema::pb;

use super::Table;
use super::row::Row;
use crate::rolling::CHAIN;
use crate::{Rule, Turn};

/// A row whose `special` word a system must now carry out.
pub(crate) struct Found<'a> {
    /// The word.
    pub special: &'a str,
    /// The results of the row's dice.
    pub dice: &'a [i64],
}

/// How a system carries out the `special` words of the table that it consults. It passes over any that it does not know.
type Special<'a> = &'a mut dyn FnMut(&mut Turn<'_>, Found<'_>);

impl<'a> Turn<'a> {
    /// Rolls the table's own die, and consults it.
    pub(crate) fn roll_on(&mut self, rule: Rule, table: &str, special: Special<'_>) {
        let result = self.total(rule, table, (1, self.table(table).sides()));
        self.consult(rule, table, result.into(), special);
    }

    /// Carries out the table's row for `result`: its dice, damage, attributes, condition and special, then the table
    /// that it leads to.
    pub(crate) fn consult(&mut self, rule: Rule, table: &str, mut result: i64, special: Special<'_>) {
        let mut table = self.table(table);
        for link in 1..=CHAIN {
            let row = table.find(result);
            self.carry_out(rule, table, row, result, special);
            let Some(next) = self.campaign.table(&row.source.then.to_lowercase()).filter(|_| link < CHAIN) else {
                return;
            };
            (table, result) = (next, self.total(rule, &next.name, (1, next.sides())).into());
        }
    }

    /// The table in force under a name that a system ships or has checked.
    pub(crate) fn table(&self, name: &str) -> &'a Table {
        self.campaign.table(name).expect("a table is never removed")
    }

    fn carry_out(&mut self, rule: Rule, table: &Table, row: &Row, result: i64, special: Special<'_>) {
        let roll = |dice| match row.source.special.as_str() {
            "" => self.evaluate_colour(rule, &table.name, dice),
            _ => self.evaluate(rule, &table.name, dice).total,
        };
        let dice: Vec<i64> = row.dice.iter().map(roll).collect();
        let text = if table.built_in { String::new() } else { row.source.text.clone() };
        self.emit(rule, pb::RowFound { table: table.name.clone(), result, dice: dice.clone(), text });
        if self.subject().is_none() {
            return;
        }
        if let Some(damage) = &row.damage {
            let damage = self.amount(rule, "damage", damage);
            self.damage(rule, damage, "");
        }
        for (attribute, change) in &row.attributes {
            let by = self.evaluate_colour(rule, attribute, change);
            self.adjust(rule, attribute, by.clamp(-1_000_000, 1_000_000) as i32);
        }
        if !row.source.condition.is_empty() {
            let until = row.duration.as_ref().map_or(0, |duration| duration.end(self, rule).0);
            let (name, effects) = (row.source.condition.clone(), row.effects.clone());
            let condition =
                pb::Condition { name, until, effects, table: table.name.clone(), result, ..Default::default() };
            self.afflict(rule, pb::Condition { dice: dice.clone(), ..condition });
        }
        if !row.source.special.is_empty() {
            special(self, Found { special: &row.source.special, dice: &dice });
        }
    }
}
