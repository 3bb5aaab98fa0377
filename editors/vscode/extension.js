// Starts clang-repair's language server. The client registers the server's commands.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const settings = vscode.workspace.getConfiguration("clang-repair");
  client = new LanguageClient(
    "clang-repair",
    { command: settings.get("path"), args: ["lsp", ...settings.get("arguments")] },
    {
      documentSelector: ["c", "cpp"].map((language) => ({ scheme: "file", language })),
      middleware: {
        // A repair works on the saved files, in the project of the active one.
        async executeCommand(command, _, next) {
          if (command === "clang-repair.repair") await vscode.workspace.saveAll();
          const active = vscode.window.activeTextEditor;
          return next(command, active ? [active.document.uri.toString()] : []);
        },
      },
    },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
