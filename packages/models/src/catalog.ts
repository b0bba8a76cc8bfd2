export type Ability = "embed" | "judge";

export interface PinnedFile {
  name: string;
  bytes: number;
  sha256: string;
}

export interface PinnedModel {
  id: string;
  files: PinnedFile[];
}

export type Catalog = Record<Ability, PinnedModel>;

/** Where each of a model's files is on disk, by its name on the hub. */
export type ModelPaths = Record<string, string>;

function pin(name: string, bytes: number, sha256: string): PinnedFile {
  return { name, bytes, sha256 };
}

/** Pinned by content, not by revision, because a mirror may serve only `main`. */
export const CATALOG: Catalog = {
  embed: {
    id: "Xenova/all-MiniLM-L6-v2",
    files: [
      pin("tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
      pin("tokenizer_config.json", 366, "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3"),
      pin("onnx/model_quantized.onnx", 22_972_370, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
    ],
  },
  judge: {
    id: "cross-encoder/nli-deberta-v3-xsmall",
    files: [
      pin("config.json", 1053, "8d9f07bf7ba54a6fc3b1962483056f94c39dcf188db4cf61843e1c88f94b2342"),
      pin("tokenizer.json", 8_656_624, "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964"),
      pin("tokenizer_config.json", 1346, "f3eecd07c370ef0bf7dd3780d3cd68cf9c8b00c267e21a208ddcd8f82bfec1a6"),
      pin("model.safetensors", 283_353_172, "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9"),
    ],
  },
};

export function pathOf(paths: ModelPaths, name: string): string {
  const path = paths[name];
  if (path === undefined) throw new Error(`the catalog pins no ${name}`);
  return path;
}
