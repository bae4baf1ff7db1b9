import js from "@eslint/js";
import ts from "typescript-eslint";

export default [
  js.configs.recommended,
  ...ts.configs.recommended.map((config) => ({ ...config, files: ["**/*.ts"] })),
  {
    files: ["*.js"],
    languageOptions: {
      sourceType: "commonjs",
      globals: { console: "readonly", performance: "readonly", process: "readonly" },
    },
  },
];
