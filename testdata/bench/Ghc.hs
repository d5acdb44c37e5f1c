-- Compiles the file named second with the GHC library, whose settings are in the folder named first.
import GHC
import System.Environment (getArgs)
import System.Exit (exitFailure)

main :: IO ()
main = do
  [settings, file] <- getArgs
  outcome <- runGhc (Just settings) $ do
    _ <- getSessionDynFlags >>= setSessionDynFlags
    target <- guessTarget file Nothing
    setTargets [target]
    load LoadAllTargets
  if succeeded outcome then pure () else exitFailure
