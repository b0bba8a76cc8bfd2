import { Failure, type Transport } from "../transport.ts";

export function connect(): Transport {
  return { address: "", local: false, send: () => Promise.reject(new Failure("lasting", "it is not supported")) };
}
