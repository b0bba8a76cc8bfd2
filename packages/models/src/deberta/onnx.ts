import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

const IR_VERSION = 9;
const OPSET = 20;
const ELEMENT_TYPES = { float32: 1, int32: 6, int64: 7 } as const;

// The field numbers of the messages in onnx.proto, as far as they are used.
const MODEL = { irVersion: 1, graph: 7, opsetImport: 8 };
const OPERATOR_SET = { version: 2 };
const GRAPH = { node: 1, name: 2, initializer: 5, input: 11, output: 12 };
const NODE = { input: 1, output: 2, opType: 4, attribute: 5 };
const ATTRIBUTE = { name: 1, float: 2, int: 3, ints: 8, type: 20 };
const ATTRIBUTE_TYPES = { float: 1, int: 2, ints: 7 };
const TENSOR = { dims: 1, dataType: 2, name: 8, rawData: 9, externalData: 13, dataLocation: 14 };
const ENTRY = { key: 1, value: 2 };
const EXTERNAL = 1;
const VALUE_INFO = { name: 1, type: 2 };
const TYPE = { tensorType: 1 };
const TENSOR_TYPE = { elementType: 1 };

export type ElementType = keyof typeof ELEMENT_TYPES;
export type Attribute = number | number[] | { float: number };

export interface OnnxModel {
  graph: Uint8Array;
  /** Tensors that the graph names but does not hold. Inside it they would be copied several times over. */
  externalData?: { path: string; data: Uint8Array }[];
}

/** A field's number, and an integer, a float, a string, bytes or a nested message. */
type Field = [number, number | { float: number } | string | Uint8Array | Field[]];

function write(writer: BinaryWriter, fields: Field[]): BinaryWriter {
  for (const [number, value] of fields) {
    if (typeof value === "number") writer.tag(number, WireType.Varint).int64(value);
    else if (typeof value === "string") writer.tag(number, WireType.LengthDelimited).string(value);
    else if (value instanceof Uint8Array) writer.tag(number, WireType.LengthDelimited).bytes(value);
    else if (Array.isArray(value)) write(writer.tag(number, WireType.LengthDelimited).fork(), value).join();
    else writer.tag(number, WireType.Bit32).float(value.float);
  }
  return writer;
}

function bytesOf(values: ArrayBufferView): Uint8Array {
  return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}

function repeated(number: number, values: Field[1][]): Field[] {
  return values.map((value) => [number, value]);
}

function attribute([name, value]: [string, Attribute]): Field[] {
  const kind = Array.isArray(value) ? "ints" : typeof value === "number" ? "int" : "float";
  return [
    [ATTRIBUTE.name, name],
    [ATTRIBUTE.type, ATTRIBUTE_TYPES[kind]],
    ...repeated(ATTRIBUTE[kind], [value].flat()),
  ];
}

function valueInfo(name: string, type: ElementType): Field[] {
  return [
    [VALUE_INFO.name, name],
    [VALUE_INFO.type, [[TYPE.tensorType, [[TENSOR_TYPE.elementType, ELEMENT_TYPES[type]]]]]],
  ];
}

/** Writes an ONNX model. Each method adds a value to the graph and gives its name, for later operators to take. */
export class OnnxGraph {
  private readonly fields: Field[] = [[GRAPH.name, "graph"]];
  private readonly externalData: NonNullable<OnnxModel["externalData"]> = [];

  input(name: string, type: ElementType): string {
    this.fields.push([GRAPH.input, valueInfo(name, type)]);
    return name;
  }

  floats(values: Float32Array, shape: number[]): string {
    const path = this.freshName();
    this.externalData.push({ path, data: bytesOf(values) });
    return this.constant("float32", shape, [
      [TENSOR.dataLocation, EXTERNAL],
      [
        TENSOR.externalData,
        [
          [ENTRY.key, "location"],
          [ENTRY.value, path],
        ],
      ],
    ]);
  }

  integers(...values: number[]): string {
    return this.constant("int64", [values.length], [[TENSOR.rawData, bytesOf(BigInt64Array.from(values, BigInt))]]);
  }

  op(type: string, inputs: string[], attributes: Record<string, Attribute> = {}, name = this.freshName()): string {
    const node: Field[] = [
      ...repeated(NODE.input, inputs),
      [NODE.output, name],
      [NODE.opType, type],
      ...repeated(NODE.attribute, Object.entries(attributes).map(attribute)),
    ];
    this.fields.push([GRAPH.node, node]);
    return name;
  }

  /** Gives a model whose one output is the float tensor `value`, under `name`. */
  finish(name: string, value: string): OnnxModel {
    this.op("Identity", [value], {}, name);
    const graph = write(new BinaryWriter(), [
      [MODEL.irVersion, IR_VERSION],
      [MODEL.opsetImport, [[OPERATOR_SET.version, OPSET]]],
      [MODEL.graph, [...this.fields, [GRAPH.output, valueInfo(name, "float32")]]],
    ]).finish();
    return { graph, externalData: this.externalData };
  }

  private constant(type: ElementType, shape: number[], content: Field[]): string {
    const name = this.freshName();
    const tensor: Field[] = [
      ...repeated(TENSOR.dims, shape),
      [TENSOR.dataType, ELEMENT_TYPES[type]],
      [TENSOR.name, name],
      ...content,
    ];
    this.fields.push([GRAPH.initializer, tensor]);
    return name;
  }

  private freshName(): string {
    return `v${this.fields.length}`;
  }
}
