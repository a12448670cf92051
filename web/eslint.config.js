import js from "@eslint/js";

const AS_TEXT = "Users' text must stay text: build elements with el().";

export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // tsc knows the globals
      complexity: ["error", 25],
      eqeqeq: ["error", "smart"],
      "max-lines-per-function": ["error", { max: 70, skipComments: true }],
      "no-eval": "error",
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: AS_TEXT,
        })),
      ],
    },
  },
  { files: ["tests/**"], rules: { "max-lines-per-function": "off", "no-empty-pattern": "off" } },
];
