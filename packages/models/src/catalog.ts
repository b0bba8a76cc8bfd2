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
    // multi-qa-MiniLM-L6 and e5-small-v2 searched docs no better. all-MiniLM-L12-v2 added 0.006 to the composer's
    // recall@5, for twice the work.
    id: "Xenova/all-MiniLM-L6-v2",
    files: [
      pin("tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
      pin("tokenizer_config.json", 366, "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3"),
      pin("onnx/model_quantized.onnx", 22_972_370, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
    ],
  },
  judge: {
    // On the sentinel's tuning pairs its average precision is 0.84, against 0.79 for
    // cross-encoder/nli-deberta-v3-base, which is twice the download, and 0.71 for nli-deberta-v3-xsmall, which does a
    // quarter of the arithmetic.
    //
    // Not quantised: in 8 bits it was barely faster on WebAssembly, and its probabilities moved by up to 0.4.
    id: "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    files: [
      pin("config.json", 1090, "a6c616d6dabeacf90fd0e776c741d3f0f30a05533ccf0bd3b5b62e94cfaa8d57"),
      pin("tokenizer.json", 8_656_646, "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202"),
      pin("tokenizer_config.json", 1284, "557b3d33d3f41b81ad769244e506549e98a1857d41dd58160aacd4d98d710b5a"),
      pin("model.safetensors", 368_877_646, "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707"),
    ],
  },
};

export function pathOf(paths: ModelPaths, name: string): string {
  const path = paths[name];
  if (path === undefined) throw new Error(`the catalog pins no ${name}`);
  return path;
}
