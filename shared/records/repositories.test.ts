import { expect, test } from "vitest";
import { scopingIn, spellRepository } from "./repositories.ts";

test.each([
  ["https://github.com/Acme/API.git", "github.com/acme/api"],
  ["https://user:p@ss@github.com:443/acme/api/", "github.com/acme/api"],
  ["git@github.com:acme/api.git", "github.com/acme/api"],
  ["github.com:/acme/api.git/", "github.com/acme/api"],
  ["ssh://git@ssh.github.com:443/acme/api", "github.com/acme/api"],
  ["git@host.example:2024/api", "host.example/2024/api"],
  ["git@ssh.dev.azure.com:v3/acme/shop/api", "dev.azure.com/acme/shop/api"],
  ["https://acme@dev.azure.com/acme/shop/_git/api", "dev.azure.com/acme/shop/api"],
  ["https://git.example/scm/shop/api.git?token=1", "git.example/shop/api"],
  [" Acme/* ", "acme/*"],
])("%s is %s, which is spelt as itself", (remote, name) => {
  expect([spellRepository(remote), spellRepository(name)]).toEqual([name, name]);
});

test.each([
  ["acme/api", true],
  ["github.com/acme/api", true],
  ["acme/*", true],
  ["*/a*i", true],
  ["*", true],
  ["gitlab.com/acme/api", false],
  ["acme/ap", false],
  ["cme/*", false],
  ["acme/api*api", false],
  ["api", false],
])("whether %s takes in a fork of acme/api: %s", (pattern, isIn) => {
  const scopes = [
    { name: "limited", onlyIn: [pattern], requiredIn: [] },
    { name: "required", onlyIn: ["other/one"], requiredIn: [pattern] },
  ];
  const { required, elsewhere } = scopingIn(scopes, ["git@github.com:me/fork.git", "https://github.com/acme/api"]);
  expect([[...required], [...elsewhere.keys()]]).toEqual(isIn ? [["required"], []] : [[], ["limited", "required"]]);
});
