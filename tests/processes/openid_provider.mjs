// The npm package oidc-provider, on loopback, with a few made-up people. Arguments: its folder, its issuer, our callback.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [folder, issuer, callback] = process.argv.slice(2);
const entry = createRequire(`${folder}/`).resolve("oidc-provider");
const { default: Provider } = await import(pathToFileURL(entry));

const people = {
  "id-1": { preferred_username: "wang", name: "王老师", email: "wang@example.edu", email_verified: true, groups: ["faculty"] },
  "id-2": { preferred_username: "admin", name: "Impostor", email: "admin@example.edu", email_verified: false },
};

new Provider(issuer, {
  clients: [{ client_id: "studyshelf", client_secret: "made-up secret+%41", redirect_uris: [callback] }],
  claims: { profile: ["preferred_username", "name", "groups"], email: ["email", "email_verified"] },
  findAccount: (context, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
  pkce: { required: () => true },
}).listen(Number(new URL(issuer).port), "127.0.0.1", () => console.log("listening"));
