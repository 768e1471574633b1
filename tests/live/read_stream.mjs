// read_stream.mjs PROVIDER: what the maker's SDK reads from the response body on stdin, printed as
// tests/tools/read_stream.c prints it. The SDK gets the body a byte at a time, and no network.
import { readFileSync } from "node:fs";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";

const body = readFileSync(0);
const options = {
  apiKey: "unused",
  baseURL: "http://127.0.0.1",
  fetch: async () =>
    new Response(ReadableStream.from([...body].map((byte) => Uint8Array.of(byte))), {
      headers: { "content-type": "text/event-stream" },
    }),
};

const ofType = (parts, type) => parts.filter((part) => part.type === type);
const textOf = (parts) => parts.map((part) => part.text ?? "").join("");

async function anthropic() {
  const request = { model: "any", max_tokens: 1, messages: [] };
  const message = await new Anthropic(options).messages.stream(request).finalMessage();
  const { usage, content } = message;
  const cached = (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
  return {
    stop: { max_tokens: "cut_off", refusal: "refused" }[message.stop_reason] ?? "done",
    text: textOf(ofType(content, "text")),
    calls: ofType(content, "tool_use").map(({ id, name, input }) => ({ id, name, arguments: input })),
    input: usage.input_tokens + cached,
    output: usage.output_tokens,
  };
}

async function chat() {
  const stream = new OpenAI(options).chat.completions.stream({ model: "any", messages: [] });
  const { choices, usage } = await stream.finalChatCompletion();
  const [{ message, finish_reason: reason }] = choices;
  return {
    stop: message.refusal ? "refused" : reason === "length" ? "cut_off" : "done",
    text: message.content ?? "",
    calls: (message.tool_calls ?? []).map(({ id, function: { name, arguments: json } }) => ({
      id,
      name,
      arguments: JSON.parse(json),
    })),
    input: usage.prompt_tokens,
    output: usage.completion_tokens,
  };
}

async function openai() {
  let response;
  for await (const event of await new OpenAI(options).responses.create({ stream: true })) {
    response = event.response ?? response;
  }
  const parts = ofType(response.output, "message").flatMap((item) => item.content);
  const whole = response.status === "completed" ? "done" : "cut_off";
  return {
    stop: ofType(parts, "refusal").length ? "refused" : whole,
    text: textOf(parts),
    calls: ofType(response.output, "function_call").map((item) => ({
      id: item.call_id,
      name: item.name,
      arguments: JSON.parse(item.arguments),
    })),
    input: response.usage.input_tokens,
    output: response.usage.output_tokens,
  };
}

console.log(JSON.stringify(await { anthropic, chat, openai }[process.argv[2]]()));
