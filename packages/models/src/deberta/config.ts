import * as z from "zod";

const size = z.int().positive();
const label = z.int().min(0).max(2);

/** The literals are the variant that the graph implements. Any other is refused rather than computed wrongly. */
export const debertaConfig = z.object({
  model_type: z.literal("deberta-v2"),
  hidden_act: z.literal("gelu"),
  pooler_hidden_act: z.literal("gelu"),
  norm_rel_ebd: z.literal("layer_norm"),
  relative_attention: z.literal(true),
  share_att_key: z.literal(true),
  position_biased_input: z.literal(false),
  max_relative_positions: z.literal(-1),
  type_vocab_size: z.literal(0),
  conv_kernel_size: z.literal(0).optional(),
  pos_att_type: z.tuple([z.literal("p2c"), z.literal("c2p")]),
  hidden_size: size,
  num_attention_heads: size,
  num_hidden_layers: size,
  position_buckets: size,
  max_position_embeddings: size,
  layer_norm_eps: z.number().positive(),
  label2id: z.strictObject({ contradiction: label, entailment: label, neutral: label }),
});

export type DebertaConfig = z.infer<typeof debertaConfig>;
