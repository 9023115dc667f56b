//! One run: a server starts, is examined, plays for a while and stops in some way, again and again.

use std::task::{Context, Poll, Waker};

use domesday_engine::{Engine, Error};
use domesday_store::Error as StoreError;
use domesday_store::sim::Faults;

use crate::player::{Call, Player};
use crate::witness::Witness;
use crate::{Broken, Chance, Machine, Promise, Sabotage, Tally};

const SEATS: usize = 3;

pub(crate) struct Run<'t> {
    chance: Chance,
    sabotage: Option<Sabotage>,
    machine: Machine,
    /// How many of this machine's stops left the power on.
    kills: u64,
    lives: u64,
    witnesses: Vec<Witness>,
    players: Vec<Player>,
    /// The latest backup, and the size of each campaign in it.
    backup: Option<(Vec<u8>, Vec<u64>)>,
    tally: &'t mut Tally,
}

impl<'t> Run<'t> {
    pub fn new(seed: u64, sabotage: Option<Sabotage>, tally: &'t mut Tally) -> Self {
        let chance = Chance::new(seed);
        // Most runs are short, and so cheap. A long one reaches the caches, which start at 256 entries.
        let (tables, lives) = if seed % 32 == 7 { (1, 160) } else { (2, 24) };
        let players =
            (0..tables * SEATS).map(|place| Player::new(place / SEATS, place % SEATS == 0, &chance)).collect();
        let (machine, witnesses) = (Machine::new(&chance, sabotage), (0..tables).map(|_| Witness::new()).collect());
        Self { chance, sabotage, machine, kills: 0, lives, witnesses, players, backup: None, tally }
    }

    pub fn play(mut self) -> Result<(), Broken> {
        for _ in 0..self.lives {
            let engine = self.start()?;
            self.examine(&engine)?;
            if self.chance.one_in(10) && self.players.iter().all(|player| player.token.is_some()) {
                self.back_up(&engine)?;
            }
            self.live(&engine)?;
            drop(engine);
            if self.chance.one_in(self.lives) {
                self.restore()?;
            }
        }
        let engine = self.start()?;
        self.examine(&engine)?;
        self.play_in_peace(&engine)?;
        self.count_stops();
        self.tally.runs += 1;
        Ok(())
    }

    /// Recovery meets faults too. Once they end it must work.
    fn start(&mut self) -> Result<Engine, Broken> {
        let disk = &self.machine.disk;
        disk.cancel_power_cut();
        while self.chance.one_in(5) {
            disk.set_faults(self.faults());
            disk.power_cut_after(self.chance.below(5));
            drop(self.machine.start());
        }
        disk.cancel_power_cut();
        disk.set_faults(Faults::default());
        self.machine.start().map_err(|error| Promise::Durable.broken(format!("the folder does not open: {error}")))
    }

    fn faults(&self) -> Faults {
        let often = |odds, percent| if self.chance.one_in(odds) { percent } else { 0 };
        let (journal_errors, table_errors) = (often(3, 25), often(6, 10));
        Faults { journal_errors, table_errors, full: self.chance.one_in(4), ..Faults::default() }
    }

    fn examine(&mut self, engine: &Engine) -> Result<(), Broken> {
        for (witness, players) in self.witnesses.iter_mut().zip(self.players.chunks(SEATS)) {
            let Some(token) = players[0].token else { continue };
            let reader = Machine::finish(engine, async { engine.read(&engine.authenticate(token).await?).await });
            witness.examine(&reader.map_err(|error| Promise::Durable.broken(error))?, &self.chance)?;
            players.iter().try_for_each(|player| player.check_count(witness))?;
        }
        Ok(())
    }

    /// Clients, the journal's writer and faults take turns in any order, until the server stops.
    fn live(&mut self, engine: &Engine) -> Result<(), Broken> {
        let (disk, mut calls) = (self.machine.disk.clone(), Vec::new());
        calls.resize_with(self.players.len(), || None);
        let born = disk.stops();
        for _ in 0..self.chance.below(60) {
            match self.chance.below(100) {
                0..68 => {
                    let place = self.chance.below(calls.len() as u64) as usize;
                    self.take_turn(place, engine, &mut calls[place])?;
                }
                68..90 => drop(engine.store().step()),
                90..94 => disk.set_faults(self.faults()),
                94..96 => disk.power_cut_after(self.chance.below(4)),
                96 => disk.damage_table(),
                97 => engine.store().clear_caches(),
                _ => {
                    self.chance.jump_clock();
                    self.tally.clock_jumps += 1;
                }
            }
            if disk.stops() != born {
                return Ok(());
            }
        }
        self.stop(engine);
        Ok(())
    }

    fn stop(&mut self, engine: &Engine) {
        let (disk, born) = (&self.machine.disk, self.machine.disk.stops());
        match self.chance.below(10) {
            0 => engine.store().close(),
            1 => {
                disk.kill();
                self.kills += 1;
            }
            2..4 => disk.power_cut(),
            _ => {
                // In the middle of a batch, if one is waiting.
                disk.power_cut_after(self.chance.below(3));
                engine.store().step();
                if disk.stops() == born {
                    disk.power_cut();
                }
            }
        }
    }

    fn take_turn<'e>(&mut self, place: usize, engine: &'e Engine, call: &mut Option<Call<'e>>) -> Result<(), Broken> {
        let player = &mut self.players[place];
        let witness = &mut self.witnesses[player.table];
        let Some(mut going) = call.take().or_else(|| player.call(engine, witness, &self.chance)) else { return Ok(()) };
        let polled = going.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        match polled {
            // The connection drops, before or after the answer. The server's half of the call goes with it.
            _ if self.chance.one_in(12) => self.tally.lost_replies += 1,
            Poll::Pending => *call = Some(going),
            Poll::Ready(reply) => player.hear(reply, witness, self.tally)?,
        }
        Ok(())
    }

    fn back_up(&mut self, engine: &Engine) -> Result<(), Broken> {
        let mut file = Vec::new();
        engine.store().backup(&mut file).map_err(|error| Promise::Available.broken(error))?;
        self.backup = Some((file, self.witnesses.iter().map(|witness| witness.ledger().size()).collect()));
        Ok(())
    }

    /// The machine is lost, and the latest backup goes onto another, whose power may fail meanwhile.
    fn restore(&mut self) -> Result<(), Broken> {
        let Some((file, sizes)) = self.backup.clone() else { return Ok(()) };
        self.count_stops();
        self.machine = Machine::new(&self.chance, self.sabotage);
        self.machine.disk.power_cut_after(self.chance.below(16));
        if self.machine.restore(&file).is_err() {
            self.tally.restores_cut_short += 1;
            let refused = matches!(self.machine.start(), Err(Error::Store(StoreError::HalfRestored { .. })));
            Promise::Fair.holds(refused, || "a folder opens though its restore was cut short".to_owned())?;
            self.machine.restore(&file).map_err(|error| Promise::Available.broken(error))?;
        }
        self.tally.restores += 1;
        self.players.iter_mut().for_each(Player::rewind);
        self.witnesses.iter_mut().zip(sizes).try_for_each(|(witness, size)| witness.rewind(size))
    }

    fn count_stops(&mut self) {
        let kills = std::mem::take(&mut self.kills);
        self.tally.power_cuts += self.machine.disk.stops() - kills;
        self.tally.kills += kills;
    }

    /// With no more faults, everyone must get a command through, and the whole folder must check out.
    fn play_in_peace(&mut self, engine: &Engine) -> Result<(), Broken> {
        for place in 0..self.players.len() {
            let (before, mut call) = (self.players[place].written, None);
            for turn in 0.. {
                if self.players[place].written > before {
                    break;
                }
                Promise::Available.holds(turn < 500, || format!("player {place} can no longer write"))?;
                self.take_turn(place, engine, &mut call)?;
                engine.store().step();
            }
        }
        self.examine(engine)?;
        for witness in &self.witnesses {
            let found = engine.inspect(witness.ledger().id()).map_err(|error| Promise::Available.broken(error))?;
            found.fault.map_or(Ok(()), |fault| Err(Promise::Replayable.broken(fault)))?;
            self.tally.longest = self.tally.longest.max(found.size);
            self.tally.last_head.clone_from(&witness.note);
        }
        Ok(())
    }
}
