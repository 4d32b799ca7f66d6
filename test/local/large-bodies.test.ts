import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { client } from "../support/client.ts";
import { dataFolder } from "../support/folder.ts";
import { startGateway } from "../support/gateway.ts";
import { startProcess } from "../support/process.ts";
import { IS_FULL_SIZE, range } from "../support/samples.ts";

const MIB = 1024 * 1024;

/** An upload that the test writes piece by piece. Without `length` it is chunked. */
function startUpload(gateway, source, length?: number) {
  const headers = { "content-type": "application/octet-stream", ...(length && { "content-length": length }) };
  const upload = request(`${gateway.url}/ingest/${source.token}`, { method: "POST", headers, agent: false });
  onTestFinished(() => void upload.destroy());
  const status = new Promise((resolve) => {
    upload.on("response", (response) => resolve(response.resume().statusCode)).on("error", () => resolve("cut off"));
  });
  return { upload, status, write: (bytes: Buffer) => new Promise((resolve) => upload.write(bytes, resolve)) };
}

test.runIf(IS_FULL_SIZE && process.platform === "linux")(
  "thirty 4 MiB bodies at once are all delivered, in bounded memory",
  async () => {
    // A start without the compile cache takes the most memory.
    const { url, child } = await startProcess(dataFolder(), { NODE_COMPILE_CACHE: undefined });
    const mebibytes = (field: string) =>
      Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]) / 1024;
    const api = client(() => url);
    const { source, receiver } = await api.wire();
    const body = randomBytes(4 * MIB);

    await Promise.all(range(30).map(() => api.send(source, body)));
    expect((await receiver.received(30)).every((each) => each.body.equals(body))).toBe(true);
    expect(mebibytes("VmHWM")).toBeLessThan(650);
    await expect.poll(() => mebibytes("VmRSS")).toBeLessThan(450);
  },
);

test("uploads that stall or break off hold up no other, and those that go on arrive whole", async () => {
  const gateway = await startGateway();
  const { source, receiver } = await gateway.wire();
  const body = Buffer.alloc(4 * MIB, randomBytes(1001));
  const uploads = [body.length, undefined, body.length, undefined].map((length) =>
    startUpload(gateway, source, length),
  );
  await Promise.all(uploads.map(({ write }) => write(body.subarray(0, MIB / 2))));
  await gateway.send(source, body);

  for (const { upload } of uploads.slice(0, 2)) upload.destroy();
  for (const { upload } of uploads.slice(2)) upload.end(body.subarray(MIB / 2));
  expect(await Promise.all(uploads.map(({ status }) => status))).toEqual(["cut off", "cut off", 200, 200]);
  await gateway.send(source, body);
  expect((await receiver.received(4)).map((each) => each.body.equals(body))).toEqual([true, true, true, true]);
  expect(await gateway.all("/events")).toHaveLength(4);
});

test("a body that is too large is refused before it ends, with or without a length, and frees its turn", async () => {
  const gateway = await startGateway();
  const source = await gateway.source();
  const [declared, chunked] = [startUpload(gateway, source, 50 * MIB), startUpload(gateway, source)];
  declared.upload.flushHeaders();
  chunked.upload.write(Buffer.alloc(6 * MIB + 1));
  expect([await declared.status, await chunked.status]).toEqual([413, 413]);
  await gateway.send(source, Buffer.alloc(4 * MIB));
});
