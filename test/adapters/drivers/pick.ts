import { expect } from "vitest";
import { sluice } from "../../support/cli.ts";
import { ABILITIES, type Driver, replyOf } from "../driver.ts";
import { homeFor } from "./home.ts";

const namesOf = (rows) => rows.map(({ name }) => name);

export const pickDriver: Driver = {
  cannot: ABILITIES.filter((ability) => ability !== "machine"),
  async open(setup) {
    const home = homeFor(setup);
    return {
      home,
      async ask(prompt) {
        const { code, json, stderr } = await sluice(["pick", prompt, "--json"], { home });
        expect(code, stderr).toBe(0);
        const { loaded, picks, named } = json();
        return { ...replyOf("", stderr), loaded: namesOf(loaded), offered: namesOf(picks), named: namesOf(named) };
      },
    };
  },
};
