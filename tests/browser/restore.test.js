// Browsers at a table whose host goes back to a backup.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { command, entry, Game, indexes, press } from "./harness.js";

let game, alice, bob;

before(async () => {
  game = await Game.begin();
  alice = await game.seat("Alice");
  bob = await game.seat("Bob");
});
after(() => game.end());

for (const [lost, told] of [
  [0, /restore\. Press again/],
  [1, /Your last entry is gone/],
  [3, /Your last 3 entries are gone/],
]) {
  test(`after a restore that loses ${lost}, open pages show the ledger as it is, and play goes on`, async () => {
    const [backup, data] = [join(game.folder, `${lost}.backup`), join(game.folder, `restored-${lost}`)];
    await bob.goto(game.base);
    const size = (await indexes(bob))[0] + 1;
    await game.cli("backup", backup);
    for (let count = 0; count < lost; count++) await command(alice, `${game.base}/commands/note`, { text: `${count}` });
    await bob.goto(game.base);
    await game.stop();
    await game.cli("restore", backup, "--data", data);
    await game.start("--data", data);
    await entry(bob, size).getByText("Resume", { exact: true }).waitFor();
    assert.equal((await indexes(bob))[0], size);

    await alice.goto(`${game.base}/commands/roll`);
    await alice.locator("[name=expression]").fill(`1d6 + ${lost}`);
    await assert.rejects(press(alice, "Roll"), told);
    await entry(bob, await press(alice, "Roll")).waitFor();
    await alice.locator(".checked").waitFor();
  });
}
