import { openSync, readSync } from "node:fs";
import { memo } from "@fieldwork/core";
import * as z from "zod";

const LENGTH_BYTES = 8;
const header = z.record(z.string(), z.unknown());
const floatTensor = z.object({
  dtype: z.literal("F16"),
  shape: z.array(z.int().positive()),
  data_offsets: z.tuple([z.int(), z.int()]),
});

/** The value of each 16-bit float, by its bits: a sign, five of exponent and ten of fraction. */
const HALVES = Float32Array.from({ length: 2 ** 16 }, (_, bits) => {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const size = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  return bits >> 15 ? -size : size;
});

/** The second half of the buffer of `values`, where 16-bit floats are staged before they are widened. */
const halvesIn = (values: Float32Array): Uint16Array => new Uint16Array(values.buffer, 2 * values.length);

/** Widens the staged 16-bit floats in place. Each is read before a wider one overwrites it. */
function widened(values: Float32Array): Float32Array {
  const halves = halvesIn(values);
  for (let at = 0; at < halves.length; at++) values[at] = HALVES[halves[at] ?? 0] ?? 0;
  return values;
}

export interface Weight {
  shape: number[];
  values: Float32Array;
}

/** Reads 16-bit float tensors from a safetensors file on demand. Node closes the file when the worker thread ends. */
export class Safetensors {
  private readonly descriptor: number;
  private readonly entries: z.infer<typeof header>;
  private readonly dataStart: number;
  private readonly buffers = new Map<string, Float32Array>();

  constructor(path: string) {
    this.descriptor = openSync(path, "r");
    const length = Number(this.fill(Buffer.alloc(LENGTH_BYTES), 0).readBigUInt64LE());
    this.entries = header.parse(JSON.parse(this.fill(Buffer.alloc(length), LENGTH_BYTES).toString()));
    this.dataStart = LENGTH_BYTES + length;
  }

  /** The buffer is reused for the same tensor of the next layer, since fresh memory is slow and is freed late. */
  tensor(name: string): Weight {
    const { shape, data_offsets } = floatTensor.parse(this.entries[name]);
    const [start, end] = data_offsets;
    const length = (end - start) / Uint16Array.BYTES_PER_ELEMENT;
    const values = memo(this.buffers, `${name.replace(/\d+/, "")} ${length}`, () => new Float32Array(length));
    this.fill(halvesIn(values), this.dataStart + start);
    return { shape, values: widened(values) };
  }

  /** Reads some rows of a matrix and leaves the rest on disk. */
  rows(name: string, indices: number[]): Float32Array {
    const { shape, data_offsets } = floatTensor.parse(this.entries[name]);
    const [height = 0, width = 0] = shape;
    const values = new Float32Array(indices.length * width);
    for (const [place, index] of indices.entries()) {
      if (!(index >= 0 && index < height)) throw new Error(`${name} has no row ${index}`);
      const row = halvesIn(values).subarray(place * width, (place + 1) * width);
      this.fill(row, this.dataStart + data_offsets[0] + index * row.byteLength);
    }
    return widened(values);
  }

  private fill<View extends NodeJS.ArrayBufferView>(view: View, position: number): View {
    const read = readSync(this.descriptor, view, 0, view.byteLength, position);
    if (read < view.byteLength) throw new Error("the safetensors file is cut short");
    return view;
  }
}
