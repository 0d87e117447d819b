// `make lint-web` installs ESLint under build/web, so the packages are looked for there.
import { createRequire } from "node:module";

const require = createRequire(new URL("build/web/", import.meta.url));
const AS_MARKUP = "innerHTML outerHTML insertAdjacentHTML setHTMLUnsafe createContextualFragment parseFromString srcdoc";
const message = "Text goes in as text: use el() or textContent.";

export default [
  {
    files: ["server/studio/**/*.js"],
    languageOptions: { globals: require("globals").browser },
    rules: {
      ...require("@eslint/js").configs.recommended.rules,
      eqeqeq: "error",
      "max-lines": ["error", 250],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-restricted-properties": [
        "error",
        ...AS_MARKUP.split(" ").map((property) => ({ property, message })),
        ...["write", "writeln"].map((property) => ({ object: "document", property, message })),
      ],
      "no-restricted-syntax": ["error", { selector: "Property[key.name=/^(innerHTML|outerHTML|srcdoc)$/]", message }],
      "no-script-url": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
