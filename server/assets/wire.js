// Reads an entry from its own bytes. The field numbers are those of proto/domesday/v1/entry.proto.

/**
 * @typedef {Uint8Array<ArrayBuffer>} Bytes
 * @typedef {ReturnType<typeof readEntry>} Entry
 */

/** @param {Bytes} bytes */
export const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** @param {string} hex */
export const fromHex = (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));

/** @param {Bytes} bytes */
function cursor(bytes) {
  let place = 0;
  /** @param {number} count */
  const take = (count) => {
    place += count;
    if (place > bytes.length) throw new Error("The host's answer is cut short.");
    return bytes.subarray(place - count, place);
  };
  const varint = () => {
    for (let value = 0, weight = 1; ; weight *= 128) {
      const [byte] = take(1);
      value += (byte & 127) * weight;
      if (byte < 128) return value;
    }
  };
  return { take, varint, more: () => place < bytes.length };
}

/** @param {Bytes} bytes A protobuf message. */
function message(bytes) {
  /** @type {[number, number | Bytes][]} */
  const fields = [];
  for (const { take, varint, more } = cursor(bytes); more(); ) {
    const tag = varint();
    if (tag % 8 !== 0 && tag % 8 !== 2) throw new Error("The host's answer is not an entry.");
    fields.push([tag >>> 3, tag % 8 ? take(varint()) : varint()]);
  }
  /** @param {number} field */
  const values = (field) => fields.filter(([own]) => own === field).map(([, value]) => value);
  /** @param {number} field */
  const list = (field) => values(field).filter((value) => typeof value !== "number");
  /** @param {number} field */
  const numbers = (field) => values(field).flatMap((value) => (typeof value === "number" ? value : unpack(value)));
  return {
    list,
    numbers,
    bytes: (/** @type {number} */ field) => list(field).at(-1) ?? new Uint8Array(),
    number: (/** @type {number} */ field) => numbers(field).at(-1) ?? 0,
  };
}

/** @param {Bytes} bytes */
function unpack(bytes) {
  const numbers = [];
  for (const { varint, more } = cursor(bytes); more(); ) numbers.push(varint());
  return numbers;
}

/** @param {string} hex */
export function readCommand(hex) {
  const command = message(fromHex(hex));
  return { faces: command.numbers(2), blind: command.number(4) === 1 };
}

/** @param {string} hex */
export function readEntry(hex) {
  const entry = message(fromHex(hex));
  const header = message(entry.bytes(1));
  const isSealed = header.number(7) !== 1;
  // The part that has the command and the dice. It is empty if it is sealed from this seat.
  const bytes = entry.bytes(isSealed ? 3 : 2);
  const part = message(bytes);
  const rolls = part.list(4).flatMap((event) => message(event).list(3).map(message));
  return {
    index: header.number(2),
    seat: header.number(3),
    counter: header.number(4),
    nextCommitment: toHex(header.bytes(5)),
    label: header.number(6),
    partHash: toHex(header.bytes(isSealed ? 9 : 8)),
    part: bytes,
    command: toHex(part.bytes(1)),
    seed: part.bytes(2),
    nonce: toHex(part.bytes(3)),
    dice: rolls.flatMap((roll) => roll.numbers(3).map((face) => ({ sides: roll.number(2), face }))),
  };
}
